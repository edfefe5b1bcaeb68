// The table of a fleet's processes.

import { filtered, findingMenu, searchBox } from "./controls.js";
import { el } from "./dom.js";
import { count, highest, number, STATES } from "./format.js";
import { noMatch } from "./no-match.js";
import { meter, sparkline, whole } from "./pieces.js";
import { chosen, linkTo } from "./route.js";
import { parseSearch } from "./search.js";
import { table } from "./table.js";

const SEVERITY_RANK = { info: 1, warning: 2, critical: 3 };
const MAX_BADGES = 4;

/** @typedef {IndexEntry & {place: number, worst: number}} ProcessRow */

/** @param {PageIndex} index */
export function processesView(index) {
  const all = [...index.processes, ...index.named]
    .map((entry, place) => ({
      ...entry,
      place,
      worst: highest(entry.findings.map((finding) => SEVERITY_RANK[finding.severity])),
    }))
    .sort((a, b) => b.worst - a.worst || b.tasks - a.tasks);
  const columns = processColumns(index);
  const unlisted =
    index.unlisted > 0 && el("p", "muted", `The report counts ${number(index.unlisted)} more, but does not list them.`);
  return filtered(
    (redraw) => [searchBox("Search names and runtimes", redraw), findingMenu(index.findings, redraw)],
    () => {
      const [search, finding] = [parseSearch(chosen("q")), chosen("finding")];
      const rows = all.filter(
        (row) =>
          search.maskBy((term) => term.isIn(`${row.name} ${row.runtime}`)) === search.wanted &&
          (!finding || row.findings.some(({ id }) => id === finding)),
      );
      const status = `${rows.length < all.length ? `${number(rows.length)} of ` : ""}${count(all.length, "process")}`;
      const help = `The search looks at names and runtimes, such as ${all[0]?.name}. Frames are searched under Tasks.`;
      return { status, content: [rows.length > 0 ? table(rows, columns) : noMatch([], el("p", "muted", help)), unlisted] };
    },
  );
}

/**
 * @param {PageIndex} index
 * @returns {(Column<ProcessRow> | false)[]}
 */
function processColumns({ processes, findings }) {
  const largest = highest(processes.map((entry) => entry.tasks));
  const labels = new Map(findings.map((finding) => [finding.id, finding]));
  /** @param {ProcessRow} row */
  const badges = (row) =>
    row.findings.length > 0 &&
    el(
      "div",
      "inline",
      row.findings
        .slice(0, MAX_BADGES)
        .map(({ id, severity }) =>
          el(
            "a",
            { class: `badge ${severity}`, href: `#finding-${id}`, title: `${severity}: ${labels.get(id)?.title}` },
            labels.get(id)?.kind,
          ),
        ),
      row.findings.length > MAX_BADGES && `+${row.findings.length - MAX_BADGES}`,
    );
  /** @param {ProcessRow} row */
  const link = (row) =>
    row.views.length === 0
      ? whole(row.name)
      : el("a", { href: linkTo(row.views.includes("tasks") ? "tasks" : "recorded", { process: row.place }) }, whole(row.name));
  return [
    { title: "Process", style: "name", cell: link, order: (row) => row.name },
    { title: "Findings", cell: badges, order: (row) => row.worst },
    { title: "Runtime", style: "tight", cell: (row) => row.runtime, order: (row) => row.runtime },
    {
      title: "Tasks",
      style: "number labelled",
      cell: (row) => row.counts.length > 0 && el("b", "", number(row.tasks)),
      order: (row) => row.tasks,
    },
    {
      title: "States",
      style: "tight spare",
      cell: (row) =>
        meter(
          STATES.map((state) => [state, row.states[state]]),
          largest,
        ),
    },
    processes.some((entry) => entry.counts.length > 1) && {
      title: "Trend",
      style: "tight",
      cell: (row) => sparkline(row.counts),
    },
    ...STATES.slice(0, 4).map((state) => ({
      title: state[0].toUpperCase() + state.slice(1),
      style: state === "blocked" ? "number labelled" : "number spare",
      cell: (/** @type {ProcessRow} */ row) => row.counts.length > 0 && number(row.states[state]),
      order: (/** @type {ProcessRow} */ row) => row.states[state],
    })),
  ];
}
