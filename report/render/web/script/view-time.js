// Counts over a series of snapshots, and pins over a recording.

import { chart } from "./chart.js";
import { card, el, empty } from "./dom.js";
import { clock, decimal, duration, highest, number, percent, shortName, sum } from "./format.js";
import { codeName, sparkline, stateLabel } from "./pieces.js";
import { linkTo } from "./route.js";
import { table } from "./table.js";

const MAX_LINES = 5; // The style sheet has as many colours.

/** @typedef {{place: number, group: Group, counts: number[], change: number}} TrendRow */

/** @param {Process} process */
export function timeView(process) {
  const parts = [...process.pins.map(pinsCard), ...(process.snapshots.length > 1 ? seriesCards(process) : [])];
  return parts.length > 0 ? parts : [empty("This process has neither a series of dumps nor recorded pins.")];
}

/** @param {PinTimeline} timeline */
function pinsCard({ start, step_ns, pinned, carriers }) {
  const step = step_ns / 1e6;
  const moments = [...pinned, 0].map((_, i) => ({
    at: i / pinned.length,
    label: clock(Date.parse(start) + i * step, step < 1000),
  }));
  /** @type {Line[]} */
  const lines = [{ name: "pinned", values: pinned, tint: "blocked", shape: "steps" }];
  const mean = sum(pinned) / pinned.length;
  let facts = `${decimal(mean)} on average, ${decimal(highest(pinned))} at most`;
  if (carriers > 0) {
    lines.push({ name: "carriers", values: pinned.map(() => carriers), tint: "neutral", shape: "limit" });
    facts += `: ${percent(Math.min(mean / carriers, 1))} of the time of ${carriers} carriers`;
  }
  const note = `Each step is the mean over ${duration(step / 1000)}. Times are UTC. ${carriers > 0 ? "" : "The recording does not say how many carriers there are. "}`;
  return card(
    "Pinned carriers",
    facts,
    chart("Pinned carriers", moments, lines),
    el("p", "muted small", note, el("a", { href: linkTo("recorded", { event: "pinned" }) }, "See where they were pinned.")),
  );
}

/** @param {Process} process */
function seriesCards(process) {
  const { snapshots } = process;
  const times = snapshots.map((snapshot) => Date.parse(snapshot.time ?? ""));
  const span = times[times.length - 1] - times[0];
  const timed = span > 0 && times.every(Number.isFinite);
  const moments = times.map((time, i) =>
    timed ? { at: (time - times[0]) / span, label: clock(time) } : { at: i / (times.length - 1), label: `dump ${i + 1}` },
  );

  /** @type {TrendRow[]} */
  const rows = process.groups
    .map((group, place) => {
      const counts = group.counts ?? [];
      return { place, group, counts, change: counts[counts.length - 1] - counts[0] };
    })
    .filter((row) => row.counts.length > 1)
    .sort(
      (a, b) =>
        Math.abs(b.change) - Math.abs(a.change) || Number(a.group.idle) - Number(b.group.idle) || b.group.tasks - a.group.tasks,
    );
  // A group that some dumps cannot show has no place on this axis.
  const drawn = rows
    .filter((row) => row.counts.length === snapshots.length && (row.change !== 0 || !row.group.idle))
    .slice(0, MAX_LINES);
  /** @type {Line[]} */
  const lines = [
    { name: "all tasks", values: snapshots.map((snapshot) => snapshot.tasks), tint: "neutral" },
    ...drawn.map((row, i) => ({
      name: `${shortName(process, row.group.where)}, ${row.group.state}`,
      values: row.counts,
      tint: `series-${i}`,
    })),
  ];
  const note = timed ? `over ${duration(span / 1000)}, in UTC` : "the dumps carry no times";
  return [
    card("Tasks in each snapshot", note, chart("Tasks in each snapshot", moments, lines)),
    rows.length > 0 && trendTable(process, rows, drawn),
  ];
}

/**
 * @param {Process} process
 * @param {TrendRow[]} rows
 * @param {TrendRow[]} drawn
 */
function trendTable(process, rows, drawn) {
  /** @param {TrendRow} row */
  const where = (row) =>
    el(
      "a",
      { href: linkTo("tasks", { group: row.place }), class: drawn.includes(row) && `dot series-${drawn.indexOf(row)}` },
      codeName(process, row.group.where),
    );
  /** @param {TrendRow} row */
  const change = (row) => (row.change === 0 ? "0" : el("b", "", `${row.change > 0 ? "+" : "−"}${number(Math.abs(row.change))}`));
  /** @type {Column<TrendRow>[]} */
  const columns = [
    { title: "Change", style: "number", cell: change, order: (row) => row.change },
    { title: "First", style: "number spare", cell: (row) => number(row.counts[0]), order: (row) => row.counts[0] },
    { title: "Last", style: "number", cell: (row) => number(row.group.tasks), order: (row) => row.group.tasks },
    { title: "Trend", style: "tight spare", cell: (row) => sparkline(row.counts) },
    { title: "Where", cell: where, order: (row) => row.group.where },
    { title: "State", style: "tight spare", cell: (row) => stateLabel(row.group.state) },
    { title: "Waits on", style: "tight spare", cell: (row) => row.group.waits_on },
  ];
  return table(rows, columns, { style: (row) => (row.group.idle ? "idle" : "") });
}
