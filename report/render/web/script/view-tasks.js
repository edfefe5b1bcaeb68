// The table of groups, down to their stacks and single tasks.

import { filtered, menu, taskFilters, tickBox } from "./controls.js";
import { taskName } from "./data.js";
import { el, empty, paged } from "./dom.js";
import { count, duration, number, STATES, sum } from "./format.js";
import { matchTasks } from "./match.js";
import { codeName, roleBadges, sparkline, stateLabel } from "./pieces.js";
import { chosen, linkTo } from "./route.js";
import { stackTrace } from "./stack.js";
import { table } from "./table.js";

/** @typedef {{place: number, group: Group, tasks: number, stacks: number[]}} GroupRow */

/** @param {Process} process */
export function tasksView(process) {
  if (process.groups.length === 0) return [noSnapshot(process)];
  const listed = process.tasks.stack.length > 0;
  return filtered(
    (redraw) => [
      listed &&
        menu(
          "list",
          "What to list",
          [
            ["", "Groups"],
            ["tasks", "Single tasks"],
          ],
          redraw,
        ),
      ...taskFilters(process, redraw),
      process.detailed && tickBox("frames", "all", "Unfold libraries", redraw),
    ],
    () => {
      const match = matchTasks(process);
      const rows = groupRows(process, match);
      const status = `${matchedTasks(process, match)} in ${count(rows.length, "group")}`;
      if (rows.length === 0) return { status, content: [noMatch("tasks")] };
      return {
        status,
        content: [listed && chosen("list") === "tasks" ? taskTable(process, match) : groupTable(process, match, rows)],
      };
    },
  );
}

/** @param {Process} process */
export function noSnapshot(process) {
  const recorded = process.recorded.length > 0 && el("a", { href: linkTo("recorded") }, "See its recorded waits.");
  return empty("This process has no dump of its tasks. ", recorded);
}

/** @param {string} view */
export function noMatch(view) {
  return empty("Nothing matches. ", el("a", { href: linkTo(view) }, "Clear the filters."));
}

/**
 * @param {Process} process
 * @param {Match} match
 */
export function matchedTasks(process, match) {
  const [some, all] = [sum(match.counts), sum(process.stacks.map((stack) => stack.tasks))];
  return some === all ? count(all, "task") : `${number(some)} of ${count(all, "task")}`;
}

/**
 * @param {Process} process
 * @param {Match} match
 */
function groupRows(process, match) {
  /** @type {GroupRow[]} */
  const rows = process.groups.map((group, place) => ({ place, group, tasks: 0, stacks: [] }));
  for (const [i, stack] of process.stacks.entries()) {
    if (match.counts[i] === 0) continue;
    rows[stack.group].tasks += match.counts[i];
    rows[stack.group].stacks.push(i);
  }
  return rows.filter((row) => row.tasks > 0).sort((a, b) => Number(a.group.idle) - Number(b.group.idle) || b.tasks - a.tasks);
}

/** @param {number | undefined} seconds zero if the dump does not say */
function waited(seconds) {
  return seconds ? duration(seconds) : "";
}

/**
 * The columns that a group and a single task have in common.
 * @template Row
 * @param {(row: Row) => Group} of
 * @returns {Column<Row>[]}
 */
function stateColumns(of) {
  return [
    { title: "State", style: "tight", cell: (row) => stateLabel(of(row).state), order: (row) => -STATES.indexOf(of(row).state) },
    { title: "Waits on", style: "tight spare", cell: (row) => of(row).waits_on, order: (row) => of(row).waits_on },
    { title: "Holds a thread", style: "tight spare", cell: (row) => of(row).holds_thread, order: (row) => of(row).holds_thread },
    { title: "Kind", style: "tight spare", cell: (row) => of(row).kind, order: (row) => of(row).kind },
  ];
}

/**
 * @param {Process} process
 * @param {Match} match
 * @param {GroupRow[]} rows
 */
function groupTable(process, match, rows) {
  /** @param {GroupRow} row */
  const where = ({ group, stacks }) =>
    el(
      "div",
      "inline",
      codeName(process, group.where),
      roleBadges(
        process,
        stacks.map((i) => process.stacks[i]),
      ),
      group.idle && el("span", "badge neutral", "idle"),
    );
  /** @param {GroupRow} row */
  const growth = ({ group: { counts = [0] } }) => counts[counts.length - 1] - counts[0];
  /** @type {(Column<GroupRow> | false)[]} */
  const columns = [
    { title: "Tasks", style: "number", cell: (row) => el("b", "", number(row.tasks)), order: (row) => row.tasks },
    process.snapshots.length > 1 && {
      title: "Trend",
      style: "tight spare",
      cell: (row) => sparkline(row.group.counts),
      order: growth,
    },
    { title: "Where", cell: where, order: (row) => row.group.where },
    ...stateColumns((/** @type {GroupRow} */ row) => row.group),
    process.groups.some((group) => group.max_wait_seconds) && {
      title: "Longest wait",
      style: "number spare",
      cell: (row) => waited(row.group.max_wait_seconds),
      order: (row) => row.group.max_wait_seconds ?? 0,
    },
  ];
  return table(rows, columns, {
    style: (row) => (row.group.idle ? "idle" : ""),
    open: process.detailed ? (row) => groupDetail(process, match, row) : undefined,
  });
}

/**
 * @param {Process} process
 * @param {Match} match
 */
function taskTable(process, match) {
  const { stack, wait_seconds: waits } = process.tasks;
  /** @param {number} task */
  const groupOf = (task) => process.groups[process.stacks[stack[task]].group];
  /** @type {(Column<number> | false)[]} */
  const columns = [
    {
      title: "Task",
      cell: (task) => taskLabel(process, task),
      order: (task) => `${taskName(process, task)} ${process.ids[task]}`,
    },
    {
      title: "Where",
      style: "spare",
      cell: (task) => codeName(process, groupOf(task).where),
      order: (task) => groupOf(task).where,
    },
    ...stateColumns(groupOf),
    waits.some(Boolean) && {
      title: "Waited",
      style: "number",
      cell: (task) => waited(waits[task]),
      order: (task) => waits[task],
    },
  ];
  return table(match.tasks, columns, {
    style: (task) => (groupOf(task).idle ? "idle" : ""),
    open: (task) => [stackDetail(process, match, stack[task], 1, [task])],
  });
}

/**
 * @param {Process} process
 * @param {number} task
 */
function taskLabel(process, task) {
  const [name, id] = [taskName(process, task), process.ids[task]];
  return [id && el("span", "muted", `#${id} `), el("bdi", "", name || (id ? "" : "(no name)"))];
}

/**
 * @param {Process} process
 * @param {Match} match
 * @param {GroupRow} row
 */
function groupDetail(process, match, row) {
  const list = el("div", "rows");
  const tasksOf = Map.groupBy(match.tasks, (task) => process.tasks.stack[task]);
  /** @param {number} stack */
  const detail = (stack) => stackDetail(process, match, stack, match.counts[stack], tasksOf.get(stack) ?? []);
  const more = paged(list, row.stacks, 4, detail);
  /** @type {(view: string, text: string) => HTMLElement} */
  const link = (view, text) => el("a", { href: linkTo(view, { group: row.place }) }, text);
  return [list, more, el("p", "inline small", link("tasks", "Link to this group"), link("flame", "Its flame graph"))];
}

/**
 * @param {Process} process
 * @param {Match} match
 * @param {number} place of the stack
 * @param {number} many how many of its tasks are meant
 * @param {number[]} tasks those of them that are listed
 */
function stackDetail(process, match, place, many, tasks) {
  const stack = process.stacks[place];
  const group = process.groups[stack.group];
  const trace = el(
    "div",
    "rows close",
    el(
      "p",
      "inline",
      el("b", "", count(many, group.kind)),
      stack.object && el("span", "muted", "on ", el("code", "", stack.object)),
      stack.marks?.map((mark) => el("span", "badge warning", mark)),
    ),
    stack.frames.length > 0
      ? stackTrace(process, stack.frames, group.site, match.found)
      : el("p", "muted", "The dump shows no frames."),
    stack.creator && [el("p", "muted small", "Started by"), stackTrace(process, stack.creator, null, match.found)],
  );
  const members = el("ul", "members");
  const more =
    tasks.length > 0
      ? paged(members, tasks, 6, (task) => member(process, task))
      : paged(members, stack.labels ?? [], 6, (labels) =>
          el("li", "", `${number(labels.tasks)} × `, el("code", "", labels.text)),
        );
  return el("div", "stack", trace, el("div", "", members, more));
}

/**
 * @param {Process} process
 * @param {number} task
 */
function member(process, task) {
  const [id, parent, wait] = [process.ids[task], process.parents[task], process.tasks.wait_seconds[task]];
  /** @type {(q: string, text: string) => HTMLElement} */
  const link = (q, text) => el("a", { href: linkTo("tasks", { list: "tasks", q }) }, text);
  process.idSet ??= new Set(process.ids);
  const origin = process.idSet.has(parent)
    ? link(`id:${parent}`, `#${parent}`)
    : link(`parent:${parent}`, "a task not in the dump");
  return el(
    "li",
    "",
    id && link(`id:${id}`, `#${id}`),
    el("bdi", "", ` ${taskName(process, task)}`),
    wait > 0 && el("span", "muted", ` · ${waited(wait)}`),
    parent && el("span", "muted", " · from ", origin),
  );
}
