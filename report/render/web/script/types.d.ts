// What html_data.go writes into the page. The fields are explained on the Go types.

type State = "blocked" | "runnable" | "running" | "waiting" | "unknown";
type Severity = "critical" | "warning" | "info";

interface PageIndex {
  processes: IndexEntry[];
  findings: { id: string; kind: string; title: string; site: string }[];
  first: number;
  named: IndexEntry[];
  unlisted: number;
}

interface IndexEntry {
  name: string;
  runtime: string;
  tasks: number;
  counts: number[];
  states: Record<State, number>;
  findings: { id: string; severity: Severity }[];
}

interface ProcessData {
  description: string;
  runtime: string;
  snapshots: { tasks: number; time?: string }[] | null;
  groups: Group[];
  detail: Detail | null;
  ids: string[] | null;
  parents: string[] | null;
}

interface Detail {
  frames: Frame[];
  stacks: Stack[];
  tasks: { stack: number[]; wait_seconds: number[]; stem: number[]; serial: number[]; stems: string[] };
  edges: Edge[];
  recorded: RecordedWait[];
  pins: PinTimeline[];
}

interface Frame {
  function: string;
  file: string;
  line: number;
  application?: boolean;
}

interface Group {
  tasks: number;
  counts?: number[];
  kind: string;
  state: State;
  waits_on: string;
  holds: string;
  holds_thread: string;
  site: Frame | null;
  where: string;
  idle: boolean;
  max_wait_seconds?: number;
}

interface Stack {
  group: number;
  tasks: number;
  frames: number[];
  creator?: number[];
  object?: string;
  marks?: string[];
  min_wait_seconds?: number;
  max_wait_seconds?: number;
  labels?: { text: string; tasks: number }[];
  cause_of?: string[];
  victim_of?: string[];
}

interface Edge {
  from: number;
  to: number;
  tasks: number;
  via: string;
  basis: "proved" | "inferred";
  cycle?: boolean;
  resource?: string;
  from_task?: number;
  to_task?: number;
}

interface RecordedWait {
  event: string;
  state?: State;
  waits_on: string;
  frames: number[];
  site: Frame | null;
  count: number;
  total_ns: number;
  max_ns?: number;
}

interface PinTimeline {
  start: string;
  step_ns: number;
  pinned: number[];
  carriers: number;
}

// What the script makes of it.

/** One process, unpacked. A report without detail gets one empty stack for each group. */
interface Process extends Detail {
  description: string;
  runtime: string;
  snapshots: { tasks: number; time?: string }[];
  groups: Group[];
  ids: string[];
  parents: string[];
  detailed: boolean;
  idSet?: Set<string>;
  findings: PageIndex["findings"];
}

/** The tasks that pass the filters. */
interface Match {
  /** How many of each stack's. */
  counts: number[];
  /** Those that are listed one by one, by their place in `Process.tasks`. */
  tasks: number[];
  /** For each frame, whether a word of the search is in it. */
  found: (frame: number) => boolean;
}

/** One stack's part of a flame graph. */
interface Sample {
  frames: number[];
  weight: number;
  state: State;
  site: Frame | null;
  /** What stands for a stack without frames. */
  label: string;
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
}

type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child | Child[];
  /** Classes of the column's cells. */
  style?: string;
  /** What to sort by: numbers from the highest, text from A. */
  order?: (row: Row) => number | string;
}

interface Line {
  name: string;
  values: number[];
  /** The class that colours it. */
  tint: string;
  shape?: "steps" | "limit";
}
