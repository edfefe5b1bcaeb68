// What package render writes into the page. The fields are explained on the Go types.

type State = "blocked" | "runnable" | "running" | "waiting" | "unknown";
type Severity = "critical" | "warning" | "info";

interface PageIndex {
  processes: IndexEntry[];
  findings: FindingLabel[];
  first: Record<string, number | undefined>;
  named: IndexEntry[];
  unlisted: number;
  rewrites: { pattern: string; replacement: string }[];
  runtime_states: string[];
}

interface FindingLabel {
  id: string;
  kind: string;
  title: string;
  so: string;
  site: string;
  process: string;
  over?: number[];
}

interface IndexEntry {
  name: string;
  runtime: string;
  tasks: number;
  counts: number[];
  states: Record<State, number>;
  findings: { id: string; severity: Severity }[];
  views: string[];
}

interface ProcessData {
  description: string;
  frames: Frame[];
  groups: Group[];
  stacks: Stack[];
  tasks: { stack: number[]; wait_seconds: number[]; stem: number[]; serial: number[]; stems: string[] };
  threads?: Thread[];
  graphs?: WaitGraph[];
  named?: Record<string, number[]>;
  detailed: boolean;
  series?: Series;
  pins?: Pins[];
  recorded?: RecordedWait[];
  events?: { id: string; name: string }[];
  ids: string[];
  parents: string[];
}

interface Frame {
  function: string;
  file: string;
  line: number;
  application?: boolean;
  package?: number;
  spellings?: string[];
  place?: string;
}

/** What is at a site, or at none. */
interface Sited {
  site?: number;
  where?: string;
}

interface Group extends Sited {
  tasks: number;
  counts?: number[];
  kind: string;
  state: State;
  waits_on: string;
  holds_thread: string;
  idle?: boolean;
}

interface Stack {
  group: number;
  tasks: number;
  frames: number[];
  creator?: number[];
  origin?: number[];
  runtime_state?: string;
  counts?: number[];
  object?: string;
  marks?: string[];
  max_wait_seconds?: number;
  labels?: { text: string; tasks: number }[];
  cause_of?: string[];
  victim_of?: string[];
}

interface Thread {
  task: number;
  age_seconds?: number;
  cpu_ms?: number;
  awaits?: string;
  holds?: string[];
}

interface WaitGraph {
  finding?: string;
  nodes: WaitNode[];
  edges?: WaitEdge[];
  omitted?: number;
}

interface WaitNode {
  title: string;
  notes?: string[];
  verb?: string;
  stacks?: number[];
  tasks?: number[];
  group?: number;
  role?: "cause" | "victim";
}

interface WaitEdge {
  from: number;
  to: number;
  basis: "proved" | "inferred";
  cycle?: boolean;
}

interface RecordedWait extends Sited {
  event: string;
  state: State;
  waits_on: string;
  frames: number[];
  count: number;
  total_ns: number;
  max_ns?: number;
  evidence_of?: string[];
}

interface Moment {
  at: number;
  label: string;
}

interface Series {
  note: string;
  moments: Moment[];
  tasks: number[];
  counted?: Record<string, number[] | undefined>;
}

interface Pins {
  moments: Moment[];
  pinned: number[];
  carriers: number;
  note: string;
}

// What the script makes of it.

/** A finding, as severe as it is in one process. */
interface Finding extends FindingLabel {
  severity: Severity;
}

/** One process, unpacked. */
interface Process extends Omit<ProcessData, "threads" | "named"> {
  name: string;
  index: PageIndex;
  findings: Finding[];
  threads: Map<number, Thread>;
  named: Map<string, number[]>;
  graphs: WaitGraph[];
  pins: Pins[];
  recorded: RecordedWait[];
}

/** One word or phrase of a search. */
interface Term {
  /** As it would be typed to search for it alone. */
  text: string;
  /** Where to look: `number` is an id or a number in a name, and `hash` the same after a #. */
  field: "any" | "id" | "parent" | "state" | "creator" | "number" | "hash";
  word: string;
  without: boolean;
  isIn: (place: string) => boolean;
}

/** The tasks that pass the filters. */
interface Match {
  /** How many of each stack's. */
  counts: number[];
  /** Those that are listed one by one, by their place in `Process.tasks`. */
  tasks: number[];
  /** For each frame, whether it is searched for. */
  found: (frame: number) => boolean;
}

/** One stack's part of a flame graph. */
interface Sample {
  /** Its place among the stacks or the recorded waits, whatever the filters. */
  id: number;
  frames: number[];
  weight: number;
  state: State;
  site?: Frame;
  /** What stands for a stack without frames. */
  label: string;
  /** The ids of the findings that blame it. */
  blamed?: string[];
}

interface FlameNode {
  /** In `FlameTree.names`; its complement for a run of library frames that begins there. */
  key: number;
  depth: number;
  weight: number;
  samples: number[];
  parent?: FlameNode;
  children?: FlameNode[];
  states?: Record<State, number>;
  /** Set if it stands for this range of its parent's children, which are its own children too. */
  bundled?: [from: number, to: number];
}

type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;
type Choices = Record<string, string | number | undefined>;

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child | Child[];
  /** Classes of the column's cells. On a phone `name` has a line of its own, and `labelled` shows the title. */
  style?: string;
  /** What to sort by: at first numbers from the highest, and text from A. What is unknown comes last. */
  order?: (row: Row) => number | string | undefined;
}

interface Line {
  name: Child | Child[];
  /** A dump that cannot show the tasks has no value. */
  values: (number | undefined)[];
  /** The classes that colour it. */
  tint: string;
  shape?: "steps" | "limit";
  /** Only the legend shows it. */
  offScale?: boolean;
}
