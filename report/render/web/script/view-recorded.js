// The waits of a recording, trace or profile, by the time that they took.

import { filtered, findingMenu, functionChip, menu, searchBox, stateMenu } from "./controls.js";
import { siteOf, whereOf } from "./data.js";
import { el, empty, paged } from "./dom.js";
import { flameControls, flameGraph } from "./flame.js";
import { count, duration, highest, number, sum } from "./format.js";
import { matchRecorded } from "./match.js";
import { noWaits } from "./no-match.js";
import { meter, siteName, stateLabel } from "./pieces.js";
import { chosen, currentChoices, linkWith } from "./route.js";
import { stackTrace } from "./stack.js";
import { table } from "./table.js";

/** @typedef {{key: string, waits: RecordedWait[], count: number, total: number}} SiteRow */

/** @param {Process} process */
export function recordedView(process) {
  const { recorded, events = [] } = process;
  if (recorded.length === 0) return [empty("This process has no recording, trace or profile of waits.")];
  const findings = process.findings.filter(({ id }) => recorded.some((wait) => wait.evidence_of?.includes(id)));
  return filtered(
    (redraw) => [
      menu(
        "event",
        "Kind of wait",
        events.map(({ id, name }) => [id, name]),
        redraw,
      ),
      searchBox("Search or paste a frame", redraw),
      stateMenu(recorded, redraw),
      findingMenu(findings, redraw),
      functionChip(process, redraw),
      ...flameControls(redraw),
    ],
    () => {
      // One wait can be recorded as two events, so only one kind is ever summed.
      const event = (events.find(({ id }) => id === chosen("event")) ?? events[0]).id;
      const { places, found } = matchRecorded(process, currentChoices());
      const own = places.filter((place) => recorded[place].event === event);
      return own.length > 0 ? recordedResults(process, own, found) : { status: "", content: [noWaits(process, event)] };
    },
  );
}

/** @param {RecordedWait} wait */
function isBlocked(wait) {
  return wait.state === "blocked" || wait.state === "runnable";
}

/** @param {number} nanoseconds */
function timeTaken(nanoseconds) {
  return nanoseconds > 0 ? duration(nanoseconds / 1e9) : "";
}

/**
 * @param {Process} process
 * @param {number[]} places of the waits of one event
 * @param {Match["found"]} found
 */
function recordedResults(process, places, found) {
  const waits = places.map((place) => process.recorded[place]);
  const total = sum(waits.map((wait) => wait.total_ns));
  const timed = total > 0; // Some formats only count.
  /** @param {RecordedWait} wait */
  const weightOf = (wait) => (timed ? wait.total_ns : wait.count);
  const samples = waits
    .map((wait, i) => ({
      id: places[i],
      frames: wait.frames,
      weight: weightOf(wait),
      state: wait.state,
      site: siteOf(process, wait),
      label: whereOf(process, wait),
      blamed: wait.evidence_of,
    }))
    .filter((sample) => sample.weight > 0);
  const events = count(sum(waits.map((wait) => wait.count)), "event");
  /** @param {string} name */
  const narrow = (name) => el("a", { href: linkWith({ function: name, zoom: "" }) }, "Keep only the waits in this function.");
  return {
    status: timed ? `${timeTaken(total)} in ${events}` : `${events}, without durations`,
    content: [
      samples.length > 0 && flameGraph(process, samples, timed ? timeTaken : (n) => count(n, "event"), narrow),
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
    const key = `${wait.waits_on} ${wait.site ?? ""}`.replaceAll(" ", "_");
    const row = sites.get(key) ?? { key, waits: [], count: 0, total: 0 };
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
  const stateOf = (row) => row.waits[0].state;
  /** @param {SiteRow} row */
  const where = ({ waits }) => {
    const findings = process.findings.filter(({ id }) => waits.some((wait) => wait.evidence_of?.includes(id)));
    /** @param {Finding} finding */
    const badge = ({ id, kind, severity, title }) =>
      el(
        "a",
        { class: `badge ${severity}`, href: `#finding-${id}`, title },
        `${severity === "info" ? "hint" : "evidence"} of ${kind}`,
      );
    return el("div", "inline", siteName(process, waits[0]), findings.map(badge));
  };
  // Waiting for work takes the most time in any healthy program, so the state counts before the time.
  const rows = [...sites.values()].sort(
    (a, b) => Number(isBlocked(b.waits[0])) - Number(isBlocked(a.waits[0])) || b.total - a.total || b.count - a.count,
  );
  const [timed, heaviest] = [rows.some((row) => row.total > 0), highest(rows.map(weight))];
  /** @type {(Column<SiteRow> | false)[]} */
  const columns = [
    timed && {
      title: "Total",
      style: "number labelled",
      cell: (row) => el("b", "", timeTaken(row.total)),
      order: (row) => row.total,
    },
    { title: "Share", style: "tight spare", cell: (row) => meter([[stateOf(row), weight(row)]], heaviest) },
    { title: "Where", style: "name", cell: where, order: (row) => whereOf(process, row.waits[0]) },
    { title: "State", style: "tight", cell: (row) => stateLabel(stateOf(row)), order: stateOf },
    { title: "Waits on", style: "tight spare", cell: (row) => row.waits[0].waits_on, order: (row) => row.waits[0].waits_on },
    { title: "Events", style: "number labelled", cell: (row) => number(row.count), order: (row) => row.count },
    timed && {
      title: "Mean",
      style: "number spare",
      cell: (row) => row.count > 0 && timeTaken(row.total / row.count),
      order: (row) => row.total / (row.count || 1),
    },
    rows.some(longest) && { title: "Longest", style: "number labelled", cell: (row) => timeTaken(longest(row)), order: longest },
  ];
  /** @param {RecordedWait} wait */
  const detail = (wait) =>
    el(
      "div",
      "rows close",
      el("p", "", wait.total_ns > 0 && [el("b", "", timeTaken(wait.total_ns)), " in "], count(wait.count, "event")),
      stackTrace(process, wait.frames, siteOf(process, wait), found, `wait ${process.recorded.indexOf(wait)}`),
    );
  return table(rows, columns, {
    opening: {
      key: (row) => row.key,
      content: (row) => {
        const list = el("div", "rows");
        return [list, paged(list, row.waits, 4, detail, row.key)];
      },
    },
  });
}
