// What an open row of the table of tasks shows: stacks, and the single tasks that have them.

import { oncePerProcess, siteOf, taskName } from "./data.js";
import { el, paged } from "./dom.js";
import { count, duration, number } from "./format.js";
import { rememberFold } from "./memory.js";
import { roleBadges, whole } from "./pieces.js";
import { linkTo } from "./route.js";
import { stackTrace } from "./stack.js";

const STACKS_PAGE = 4;
const MEMBERS_PAGE = 6;

const knownIDs = oncePerProcess(({ ids }) => new Set(ids));
const awaitedObjects = oncePerProcess(({ threads }) => new Set([...threads.values()].map((thread) => thread.awaits)));

/**
 * @param {Process} process
 * @param {Match} match
 * @param {number} group
 * @param {number[]} stacks those of the group that match
 */
export function groupDetail(process, match, group, stacks) {
  const list = el("div", "rows");
  const own = match.tasks.filter((task) => process.stacks[process.tasks.stack[task]].group === group);
  const tasksOf = Map.groupBy(own, (task) => process.tasks.stack[task]);
  /** @param {number} stack */
  const detail = (stack) => stackDetail(process, match, stack, match.counts[stack], tasksOf.get(stack) ?? []);
  /** @param {number} stack */
  const blamed = (stack) => Number(process.stacks[stack].cause_of !== undefined);
  const causesFirst = stacks.toSorted((a, b) => blamed(b) - blamed(a));
  const more = paged(list, causesFirst, STACKS_PAGE, detail, `group ${group}`);
  /** @type {(view: string, text: string) => HTMLElement} */
  const link = (view, text) => el("a", { href: linkTo(view, { group }) }, text);
  return [list, more, el("p", "inline small", link("tasks", "Link to this group"), link("flame", "Its flame graph"))];
}

/**
 * @param {Process} process
 * @param {Match} match
 * @param {number} place of the stack
 * @param {number} many how many of its tasks are meant
 * @param {number[]} tasks those of them that are listed
 */
export function stackDetail(process, match, place, many, tasks) {
  const stack = process.stacks[place];
  const group = process.groups[stack.group];
  const name = `stack ${place} of ${tasks[0]}`;
  /** @type {(title: string, frames?: number[]) => Child[]} */
  const further = (title, frames) =>
    frames ? [el("p", "muted small", title), stackTrace(process, frames, undefined, match.found, `${name} ${title}`)] : [];
  const trace = el(
    "div",
    "rows close",
    el(
      "p",
      "inline",
      el("b", "", count(many, group.kind)),
      stack.runtime_state && el("code", "muted", stack.runtime_state),
      stack.object && el("span", "muted", "on ", el("code", "", whole(stack.object))),
      stack.marks?.map((mark) => el("span", "badge warning", mark)),
      roleBadges(process, [place], () => many),
    ),
    stack.frames.length > 0
      ? stackTrace(process, stack.frames, siteOf(process, group), match.found, name)
      : el("p", "muted", "The dump shows no frames."),
    further("Started by", stack.creator),
    further(group.kind === "goroutine" ? "Its ancestors were at" : "The coroutine's own stack", stack.origin),
  );
  const members = el("ul", "members");
  /** @param {{text: string, tasks: number}} labels */
  const labelled = ({ text, tasks }) => el("li", "", `${number(tasks)} × `, el("code", "", text));
  const more =
    tasks.length > 0
      ? paged(members, tasks, MEMBERS_PAGE, (task) => member(process, task), `${name} members`)
      : paged(members, stack.labels ?? [], MEMBERS_PAGE, labelled, `${name} members`);
  return el("div", "stack", trace, el("div", "", members, more));
}

/**
 * @param {Process} process
 * @param {number} task
 */
function member(process, task) {
  const [id, parent, wait] = [process.ids[task], process.parents[task], process.tasks.wait_seconds[task]];
  const { age_seconds: age = 0, cpu_ms: cpu = 0, awaits, holds = [] } = process.threads.get(task) ?? {};
  /** @type {(q: string, text: string) => HTMLElement} */
  const link = (q, text) => el("a", { href: linkTo("tasks", { list: "tasks", q }), class: "whole" }, text);
  /** An object's address finds all who hold or want it. @param {string} object */
  const objectLink = (object) => link(object.slice(object.lastIndexOf(" ") + 1), object);
  // A thread of a server holds several locks of its own, which would bury the one that others want.
  const unwanted = holds.length > 1 ? holds.filter((object) => !awaitedObjects(process).has(object)) : holds;
  const folded = unwanted.length > 1 ? unwanted : [];
  const open = holds.filter((object) => !folded.includes(object));
  const fold = el(
    "details",
    "muted",
    el("summary", "", `holds ${count(folded.length, open.length > 0 ? "more lock" : "lock")}`),
    folded.map((object) => el("div", "", objectLink(object))),
  );
  rememberFold(fold, `locks of ${task}`);
  const origin = knownIDs(process).has(parent)
    ? link(`id:${parent}`, `#${parent}`)
    : link(`parent:${parent}`, "a task not in the dump");
  /** @type {(Child[] | false | "" | undefined)[]} */
  const facts = [
    wait > 0 && [duration(wait)],
    age > 0 && [`${duration(age)} old`],
    cpu > 0 && [`${duration(cpu / 1000)} of CPU`],
    parent && ["from ", origin],
    awaits && ["waits on ", objectLink(awaits)],
    ...open.map((object) => ["holds ", objectLink(object)]),
  ];
  return el(
    "li",
    "",
    id && [link(`id:${id}`, `#${id}`), " "],
    el("bdi", "whole", taskName(process, task)),
    facts.flatMap((fact) => (fact ? [" ", el("span", "muted whole", "· ", fact)] : [])),
    folded.length > 0 && fold,
  );
}
