// Counts over a series of snapshots, and pins over a recording.

import { chart } from "./chart.js";
import { whereOf } from "./data.js";
import { card, el, empty } from "./dom.js";
import { highest, number } from "./format.js";
import { blaming } from "./match.js";
import { findingBadge, prose, roleBadges, siteName, sparkline, stateLabel } from "./pieces.js";
import { linkTo } from "./route.js";
import { table } from "./table.js";

const MAX_LINES = 5; // The style sheet has as many colours.
const MAX_TOTAL = 3; // times the highest line; a higher total would flatten the lines that matter

/**
 * `rank` is the place of the first finding that blames some of the group; its victims follow all causes.
 * @typedef {{place: number, group: Group, stacks: number[], counts: number[], change: number, rank: number}} TrendRow
 */

/** @param {Process} process */
export function timeView(process) {
  const parts = [
    ...process.pins.map((pins) => pinsCard(process, pins)),
    ...(process.series ? seriesCards(process, process.series) : []),
  ];
  return parts.length > 0 ? parts : [empty("This process has neither a series of dumps nor recorded pins.")];
}

/**
 * The findings whose figures are this process's.
 * @param {Process} process
 */
function ownFindings(process) {
  return process.findings.filter((finding) => finding.process === process.name);
}

/**
 * @param {Process} process
 * @param {Pins} pins
 */
function pinsCard(process, { moments, pinned, carriers, note }) {
  /** @type {Line[]} */
  const lines = [{ name: "pinned", values: pinned, tint: "blocked", shape: "steps" }];
  if (carriers > 0) lines.push({ name: "carriers", values: pinned.map(() => carriers), tint: "neutral", shape: "limit" });
  const findings = ownFindings(process)
    .filter((finding) => finding.kind === "pinning")
    .map(({ id, title, so }) => el("p", "", el("a", { href: `#finding-${id}` }, prose(title)), el("span", "muted", `: ${so}`)));
  return card(
    "Pinned carriers",
    "",
    findings,
    chart("Pinned carriers", moments, lines),
    el("p", "muted small", `${note} `, el("a", { href: linkTo("recorded", { event: "pinned" }) }, "See where they were pinned.")),
  );
}

/**
 * @param {Process} process
 * @param {Finding[]} faults
 */
function trendRows(process, faults) {
  const stacksOf = Map.groupBy(process.stacks.keys(), (stack) => process.stacks[stack].group);
  /** @type {TrendRow[]} */
  const rows = process.groups.map((group, place) => {
    const [counts, stacks] = [group.counts ?? [], stacksOf.get(place) ?? []];
    const parts = /** @type {const} */ (["cause_of", "victim_of"]).flatMap((role) =>
      faults.map(({ id }) => stacks.some((stack) => process.stacks[stack][role]?.includes(id))),
    );
    return { place, group, stacks, counts, change: counts[counts.length - 1] - counts[0], rank: [...parts, true].indexOf(true) };
  });
  /** @param {TrendRow} row */
  const idle = (row) => Number(row.group.idle ?? false);
  return rows
    .filter((row) => row.counts.length > 1)
    .sort(
      (a, b) => a.rank - b.rank || Math.abs(b.change) - Math.abs(a.change) || idle(a) - idle(b) || b.group.tasks - a.group.tasks,
    );
}

/**
 * @param {Process} process
 * @param {Series} series
 */
function seriesCards(process, { moments, tasks, note, counted }) {
  /** Puts counts at the snapshots that they are from. @type {(counts: number[], kind: string) => (number | undefined)[]} */
  const spread = (counts, kind) => moments.map((_, i) => counts[counted?.[kind]?.indexOf(i) ?? i]);
  // A hint is marked only if there is no fault.
  const faults = blaming(process).length > 0 ? blaming(process) : process.findings;
  const rows = trendRows(process, faults);
  /** @param {TrendRow} row */
  const badges = (row) => roleBadges(process, row.stacks, (stack) => process.stacks[stack].tasks);
  const ended = ownFindings(process).filter((finding) => finding.over?.length === moments.length);
  const drawn = rows
    .filter((row) => row.counts.length === (counted?.[row.group.kind] ?? moments).length)
    .filter((row) => row.rank < faults.length || row.change !== 0 || !row.group.idle)
    .slice(0, MAX_LINES);
  /** @type {Line[]} */
  const lines = [
    ...ended.map((finding) => ({
      name: ["tasks of a stall that has ended ", findingBadge(finding, "cause")],
      values: finding.over ?? [],
      tint: "blamed warning",
    })),
    ...drawn.map((row, i) => ({
      name: [siteName(process, row.group), ` ${row.group.state} `, ...badges(row)],
      values: spread(row.counts, row.group.kind),
      tint: `series-${i}${row.rank < faults.length ? " blamed" : ""}`,
    })),
  ];
  const offScale = lines.length > 0 && highest(tasks) > MAX_TOTAL * highest(lines.map((line) => highest(line.values)));
  lines.push({ name: offScale ? "all tasks (not drawn)" : "all tasks", values: tasks, tint: "neutral", offScale });
  /** @param {TrendRow} row */
  const where = (row) => {
    const dot = drawn.includes(row) && `dot series-${drawn.indexOf(row)}`;
    return el(
      "div",
      "inline",
      el("a", { href: linkTo("tasks", { group: row.place }), class: dot }, siteName(process, row.group)),
      badges(row),
    );
  };
  return [
    card("Tasks in each snapshot", note, chart("Tasks in each snapshot", moments, lines)),
    rows.length > 0 && trendTable(process, rows, where),
  ];
}

/**
 * @param {Process} process
 * @param {TrendRow[]} rows
 * @param {(row: TrendRow) => Child} where
 */
function trendTable(process, rows, where) {
  /** @param {TrendRow} row */
  const change = (row) => (row.change === 0 ? "0" : el("b", "", `${row.change > 0 ? "+" : "−"}${number(Math.abs(row.change))}`));
  /** @type {Column<TrendRow>[]} */
  const columns = [
    { title: "Change", style: "number labelled", cell: change, order: (row) => row.change },
    { title: "First", style: "number spare", cell: (row) => number(row.counts[0]), order: (row) => row.counts[0] },
    { title: "Last", style: "number labelled", cell: (row) => number(row.group.tasks), order: (row) => row.group.tasks },
    { title: "Trend", style: "tight", cell: (row) => sparkline(row.counts) },
    { title: "Where", style: "name", cell: where, order: (row) => whereOf(process, row.group) },
    { title: "State", style: "tight", cell: (row) => stateLabel(row.group.state), order: (row) => row.group.state },
    { title: "Waits on", style: "tight spare", cell: (row) => row.group.waits_on, order: (row) => row.group.waits_on },
  ];
  return table(rows, columns, { style: (row) => (row.group.idle ? "idle" : "") });
}
