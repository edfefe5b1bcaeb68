// The waits of a recording, trace or profile, by the time that they took.

import { filtered, menu, searchBox, stateMenu } from "./controls.js";
import { el, empty, paged } from "./dom.js";
import { flameControls, flameGraph } from "./flame.js";
import { count, duration, highest, number, sum } from "./format.js";
import { parseSearch, searchFrames } from "./match.js";
import { codeName, meter, stateLabel } from "./pieces.js";
import { chosen } from "./route.js";
import { stackTrace } from "./stack.js";
import { table } from "./table.js";
import { noMatch } from "./view-tasks.js";

/** The events that most often show a fault come first. Any other follows under its own name. */
const EVENT_NAMES = new Map([
  ["pinned", "Pinned to a carrier"],
  ["unlock", "Mutex delay, by holder"],
  ["monitor enter", "Entering a monitor"],
  ["runnable", "Waiting for a CPU"],
  ["block", "Blocked, by waiter"],
  ["socket", "Socket I/O"],
  ["park", "Parked"],
  ["monitor wait", "In Object.wait"],
  ["syscall", "In a system call"],
  ["sleep", "Sleeping"],
  ["running", "Running"],
]);

/** @typedef {{where: string, waits: RecordedWait[], count: number, total: number}} SiteRow */

/** @param {Process} process */
export function recordedView(process) {
  if (process.recorded.length === 0) return [empty("This process has no recording, trace or profile of waits.")];
  const present = new Set(process.recorded.map((wait) => wait.event));
  const events = [...new Set([...EVENT_NAMES.keys(), ...present])].filter((event) => present.has(event));

  const matching = () => {
    const search = parseSearch(chosen("q"));
    const frames = searchFrames(process, search);
    const state = chosen("state");
    const waits = process.recorded.filter(
      (wait) => (!state || wait.state === state) && (frames.maskOf(wait.frames) | search.maskOf(wait.waits_on)) === search.wanted,
    );
    return { waits, found: frames.found };
  };
  const first = gravestEvent(matching().waits) ?? events[0];

  // One wait can be recorded as two events, so only one kind is ever summed.
  const eventMenu = (/** @type {() => void} */ redraw) => {
    const select = menu(
      "event",
      "Kind of wait",
      events.map((event) => [event, EVENT_NAMES.get(event) ?? event]),
      redraw,
    );
    select.value = present.has(chosen("event")) ? chosen("event") : first;
    return select;
  };
  return filtered(
    (redraw) => [
      eventMenu(redraw),
      searchBox("Search frames", redraw),
      stateMenu(process.recorded, redraw),
      ...flameControls(redraw),
    ],
    () => {
      const event = present.has(chosen("event")) ? chosen("event") : first;
      const { waits, found } = matching();
      return recordedResults(
        process,
        waits.filter((wait) => wait.event === event),
        found,
      );
    },
  );
}

/** @param {RecordedWait} wait */
function isHeldUp(wait) {
  return wait.state === "blocked" || wait.state === "runnable";
}

/**
 * Returns the event to open on: pins, or else that in which tasks were held up longest, as against
 * waiting for work.
 * @param {RecordedWait[]} waits
 */
function gravestEvent(waits) {
  const heldUp = waits.filter(isHeldUp);
  const totals = [...Map.groupBy(heldUp.length > 0 ? heldUp : waits, (wait) => wait.event)].map(([event, some]) => ({
    event,
    total: event === "pinned" ? Number.MAX_VALUE : sum(some.map((wait) => wait.total_ns)),
  }));
  return totals.sort((a, b) => b.total - a.total).at(0)?.event;
}

/** @param {number} nanoseconds */
function timeTaken(nanoseconds) {
  return nanoseconds > 0 ? duration(nanoseconds / 1e9) : "";
}

/**
 * @param {Process} process
 * @param {RecordedWait[]} waits of one event
 * @param {Match["found"]} found
 */
function recordedResults(process, waits, found) {
  if (waits.length === 0) return { status: "", content: [noMatch("recorded")] };
  const total = sum(waits.map((wait) => wait.total_ns));
  const timed = total > 0; // Some formats only count.
  /** @param {RecordedWait} wait */
  const weightOf = (wait) => (timed ? wait.total_ns : wait.count);
  const samples = waits
    .map((wait) => ({
      frames: wait.frames,
      weight: weightOf(wait),
      state: wait.state ?? "unknown",
      site: wait.site,
      label: "(no stack)",
    }))
    .filter((sample) => sample.weight > 0);
  const events = count(sum(waits.map((wait) => wait.count)), "event");
  return {
    status: timed ? `${timeTaken(total)} in ${events}` : `${events}, without durations`,
    content: [
      samples.length > 0 && flameGraph(process, samples, timed ? timeTaken : (n) => count(n, "event")),
      siteTable(process, waits, weightOf, found),
    ],
  };
}

/**
 * @param {Process} process
 * @param {RecordedWait[]} waits
 * @param {(wait: RecordedWait) => number} weightOf
 * @param {Match["found"]} found
 */
function siteTable(process, waits, weightOf, found) {
  /** @type {Map<string, SiteRow>} */
  const sites = new Map();
  for (const wait of waits) {
    const where = wait.site ? wait.site.function + (wait.site.line > 0 ? `:${wait.site.line}` : "") : "(no stack)";
    const key = `${wait.waits_on} ${where}`;
    const row = sites.get(key) ?? { where, waits: [], count: 0, total: 0 };
    sites.set(key, row);
    row.waits.push(wait);
    row.count += wait.count;
    row.total += wait.total_ns;
  }
  /** @param {SiteRow} row */
  const weight = (row) => sum(row.waits.map(weightOf));
  /** @param {SiteRow} row */
  const longest = (row) => highest(row.waits.map((wait) => wait.max_ns ?? 0));
  /** @param {SiteRow} row */
  const stateOf = (row) => row.waits[0].state ?? "unknown";
  // Waiting for work takes the most time in any healthy program, so the state counts before the time.
  const rows = [...sites.values()].sort(
    (a, b) => Number(isHeldUp(b.waits[0])) - Number(isHeldUp(a.waits[0])) || b.total - a.total || b.count - a.count,
  );
  const [timed, heaviest] = [rows.some((row) => row.total > 0), highest(rows.map(weight))];
  /** @type {(Column<SiteRow> | false)[]} */
  const columns = [
    timed && { title: "Total", style: "number", cell: (row) => el("b", "", timeTaken(row.total)), order: (row) => row.total },
    { title: "Share", style: "tight spare", cell: (row) => meter([[stateOf(row), weight(row)]], heaviest) },
    { title: "Where", cell: (row) => codeName(process, row.where), order: (row) => row.where },
    { title: "State", style: "tight spare", cell: (row) => stateLabel(stateOf(row)), order: stateOf },
    { title: "Waits on", style: "tight spare", cell: (row) => row.waits[0].waits_on, order: (row) => row.waits[0].waits_on },
    { title: "Events", style: "number", cell: (row) => number(row.count), order: (row) => row.count },
    timed && {
      title: "Mean",
      style: "number spare",
      cell: (row) => row.count > 0 && timeTaken(row.total / row.count),
      order: (row) => row.total / (row.count || 1),
    },
    rows.some(longest) && { title: "Longest", style: "number spare", cell: (row) => timeTaken(longest(row)), order: longest },
  ];
  /** @param {RecordedWait} wait */
  const detail = (wait) =>
    el(
      "div",
      "rows close",
      el("p", "", wait.total_ns > 0 && [el("b", "", timeTaken(wait.total_ns)), " in "], count(wait.count, "event")),
      stackTrace(process, wait.frames, wait.site, found),
    );
  return table(rows, columns, {
    open: (row) => {
      const list = el("div", "rows");
      return [list, paged(list, row.waits, 4, detail)];
    },
  });
}
