// The table of groups, down to their stacks and single tasks.

import { filtered, menu, taskFilters, tickBox } from "./controls.js";
import { taskName, whereOf } from "./data.js";
import { el } from "./dom.js";
import { count, duration, number, STATES, sum } from "./format.js";
import { blaming, matchTasks } from "./match.js";
import { noSnapshot, noTasks } from "./no-match.js";
import { roleBadges, siteName, sparkline, stateLabel } from "./pieces.js";
import { chosen, currentChoices } from "./route.js";
import { table } from "./table.js";
import { groupDetail, stackDetail } from "./task-detail.js";

/**
 * The tasks of a group that match. Every figure is theirs, and is zero where the dump does not say.
 * @typedef {{place: number, group: Group, tasks: number, stacks: number[], wait: number, age: number, cpu: number}} GroupRow
 */

/** @param {Process} process */
export function tasksView(process) {
  if (process.groups.length === 0) return [noSnapshot(process)];
  const listed = process.tasks.stack.length > 0;
  /** @type {[string, string][]} */
  const lists = [
    ["", "Groups"],
    ["tasks", "Single tasks"],
  ];
  return filtered(
    (redraw) => [
      listed && menu("list", "What to list", lists, redraw),
      ...taskFilters(process, redraw),
      process.detailed && tickBox("frames", "all", "Unfold libraries", redraw),
    ],
    () => {
      const match = matchTasks(process, currentChoices());
      const rows = groupRows(process, match);
      const status = `${matchedTasks(process, match)} in ${count(rows.length, "group")}`;
      if (rows.length === 0) return { status, content: [noTasks(process)] };
      const singly = chosen("list") === "tasks" && match.tasks.length > 0;
      return { status, content: [singly ? taskTable(process, match) : groupTable(process, match, rows)] };
    },
  );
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
  const rows = process.groups.map((group, place) => ({ place, group, tasks: 0, stacks: [], wait: 0, age: 0, cpu: 0 }));
  for (const [i, stack] of process.stacks.entries()) {
    if (match.counts[i] === 0) continue;
    const row = rows[stack.group];
    row.tasks += match.counts[i];
    row.stacks.push(i);
    if (match.counts[i] === stack.tasks) row.wait = Math.max(row.wait, stack.max_wait_seconds ?? 0);
  }
  for (const task of match.tasks) {
    const [row, thread] = [rows[process.stacks[process.tasks.stack[task]].group], process.threads.get(task)];
    row.wait = Math.max(row.wait, process.tasks.wait_seconds[task]);
    row.age = Math.max(row.age, thread?.age_seconds ?? 0);
    row.cpu += (thread?.cpu_ms ?? 0) / 1000;
  }
  return rows
    .filter((row) => row.tasks > 0)
    .sort((a, b) => Number(a.group.idle ?? false) - Number(b.group.idle ?? false) || b.tasks - a.tasks);
}

/**
 * Returns the counts of a row's own tasks over the series. Only whole stacks are followed through it.
 * @param {Process} process
 * @param {Match} match
 * @param {GroupRow} row
 */
function trendOf(process, match, row) {
  if (row.tasks === row.group.tasks) return row.group.counts;
  const trends = row.stacks.map((i) => (match.counts[i] === process.stacks[i].tasks && process.stacks[i].counts) || []);
  return trends.some((trend) => trend.length === 0) ? undefined : trends[0].map((_, at) => sum(trends.map((trend) => trend[at])));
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
    { title: "Waits on", style: "tight", cell: (row) => of(row).waits_on, order: (row) => of(row).waits_on },
    { title: "Holds a thread", style: "tight spare", cell: (row) => of(row).holds_thread, order: (row) => of(row).holds_thread },
    { title: "Kind", style: "tight spare", cell: (row) => of(row).kind, order: (row) => of(row).kind },
  ];
}

/**
 * The columns of times that the dump has.
 * @template Row
 * @param {Process} process
 * @param {Record<"wait" | "age" | "cpu", [title: string, seconds: (row: Row) => number | undefined]>} times
 * @returns {(Column<Row> | false)[]}
 */
function timeColumns(process, { wait, age, cpu }) {
  const threads = [...process.threads.values()];
  return [
    process.stacks.some((stack) => stack.max_wait_seconds) && wait,
    threads.some((thread) => thread.age_seconds) && age,
    threads.some((thread) => thread.cpu_ms) && cpu,
  ].map((time) => {
    if (!time) return false;
    const [title, seconds] = time;
    /** @param {Row} row */
    const order = (row) => seconds(row) || undefined;
    return { title, style: "number labelled", cell: (row) => order(row) !== undefined && duration(order(row) ?? 0), order };
  });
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
      siteName(process, group),
      roleBadges(process, stacks, (stack) => match.counts[stack]),
      group.idle && el("span", "badge neutral", "idle"),
    );
  /** @param {GroupRow} row */
  const trend = (row) =>
    sparkline(trendOf(process, match, row)) ??
    (row.group.counts && el("span", { class: "muted", title: "The dumps count only whole stacks over time" }, "–"));
  /** @param {GroupRow} row */
  const growth = (row) => {
    const counts = trendOf(process, match, row);
    return counts && counts[counts.length - 1] - counts[0];
  };
  /** @type {(Column<GroupRow> | false)[]} */
  const columns = [
    { title: "Tasks", style: "number labelled", cell: (row) => el("b", "", number(row.tasks)), order: (row) => row.tasks },
    process.series !== undefined && { title: "Trend", style: "tight", cell: trend, order: growth },
    { title: "Where", style: "name", cell: where, order: (row) => whereOf(process, row.group) },
    ...stateColumns((/** @type {GroupRow} */ row) => row.group),
    ...timeColumns(process, {
      wait: ["Longest wait", (/** @type {GroupRow} */ row) => row.wait],
      age: ["Oldest", (row) => row.age],
      cpu: ["CPU time", (row) => row.cpu],
    }),
  ];
  return table(rows, columns, {
    style: (row) => (row.group.idle ? "idle" : ""),
    opening: process.detailed
      ? { key: (row) => `g${row.place}`, content: (row) => groupDetail(process, match, row.place, row.stacks) }
      : undefined,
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
  /** @param {number} task */
  const label = (task) => {
    const [name, id] = [taskName(process, task), process.ids[task]];
    return [id && el("span", "muted whole", `#${id}`), " ", el("bdi", "whole", name || (id ? "" : "(no name)"))];
  };
  /** @param {number} task */
  const where = (task) =>
    el(
      "div",
      "inline",
      siteName(process, groupOf(task)),
      roleBadges(process, [stack[task]], () => 1),
    );
  /** @type {(Column<number> | false)[]} */
  const columns = [
    { title: "Task", style: "name", cell: label, order: (task) => `${taskName(process, task)} ${process.ids[task]}` },
    { title: "Where", style: "name", cell: where, order: (task) => whereOf(process, groupOf(task)) },
    ...stateColumns(groupOf),
    ...timeColumns(process, {
      wait: ["Waited", (/** @type {number} */ task) => waits[task]],
      age: ["Age", (task) => process.threads.get(task)?.age_seconds],
      cpu: ["CPU time", (task) => (process.threads.get(task)?.cpu_ms ?? 0) / 1000],
    }),
  ];
  return table(blamedFirst(process, match.tasks), columns, {
    style: (task) => (groupOf(task).idle ? "idle" : ""),
    opening: { key: (task) => `t${task}`, content: (task) => [stackDetail(process, match, stack[task], 1, [task])] },
  });
}

/**
 * Puts the causes first, then those blocked by them, and the idle last. A dump begins with the runtime's own tasks.
 * @param {Process} process
 * @param {number[]} tasks
 */
function blamedFirst(process, tasks) {
  const faults = new Set(blaming(process, chosen("finding")).map(({ id }) => id));
  /** @param {string[]} [ids] */
  const anyFault = (ids) => Boolean(ids?.some((id) => faults.has(id)));
  const ranks = process.stacks.map((stack) =>
    [anyFault(stack.cause_of), anyFault(stack.victim_of), !process.groups[stack.group].idle, true].indexOf(true),
  );
  return tasks.toSorted((a, b) => ranks[process.tasks.stack[a]] - ranks[process.tasks.stack[b]]);
}
