// Finds the tasks and the recorded waits that pass the search and the filters.

import { oncePerProcess, taskName } from "./data.js";
import { parseSearch } from "./search.js";

/** @typedef {Record<string, string | undefined>} Filters the choices of an address */

/** The choices by which tasks are left out. */
export const FILTERS = ["q", "state", "finding", "group", "node", "function", "only"];

// Putting these texts together costs more than searching them.
const frameTexts = oncePerProcess(({ frames }) =>
  frames.map((f) => `${[f.function, f.file, ...(f.spellings ?? [])].join(`:${f.line} `)}:${f.line}`),
);
const stackTexts = oncePerProcess(({ stacks, groups }) =>
  stacks.map(({ group, runtime_state, object, marks }) => {
    const { where, kind, state, waits_on, holds_thread } = groups[group];
    return [where, kind, state, waits_on, holds_thread, runtime_state, object, marks].join(" ");
  }),
);
const taskTexts = oncePerProcess((process) =>
  process.tasks.stack.map((_, task) => {
    const { awaits = "", holds = [] } = process.threads.get(task) ?? {};
    return holds.reduce((text, object) => `${text}\n${object}`, `${taskName(process, task)}\n${awaits}`);
  }),
);

/**
 * Searches every frame once, however many stacks have it.
 * @param {Process} process
 * @param {ReturnType<typeof parseSearch>} search
 * @param {string} [exactly] the whole name of a function
 */
function searchFrames(process, { terms, maskBy, wanted }, exactly) {
  const { frames } = process;
  const ofCreator = maskBy((term) => term.field === "creator");
  const masks = (terms.length > 0 ? frameTexts(process) : []).map((text) =>
    maskBy((term) => (term.field === "any" || term.field === "creator") && term.isIn(text)),
  );
  const anyFound = masks.some(Boolean);
  /** @param {number[]} some */
  const maskOf = (some = []) => (anyFound ? some.reduce((mask, frame) => mask | masks[frame], 0) : 0);
  return {
    /** @param {number} frame */
    found: (frame) => (masks[frame] & wanted) !== 0 || frames[frame].function === exactly,
    /** @param {{frames: number[], creator?: number[], origin?: number[]}} stack */
    maskOf: (stack) => (maskOf(stack.frames) & ~ofCreator) | maskOf(stack.creator) | maskOf(stack.origin),
    /** @param {{frames: number[]}} stack */
    isIn: (stack) => !exactly || stack.frames.some((frame) => frames[frame].function === exactly),
  };
}

/**
 * @param {Stack} stack
 * @param {string} finding
 */
export function isInvolved(stack, finding) {
  return Boolean(stack.cause_of?.includes(finding) || stack.victim_of?.includes(finding));
}

/**
 * Returns the findings whose causes are marked: the chosen one, or else all but the hints.
 * @param {Process} process
 * @param {string} [finding]
 */
export function blaming(process, finding) {
  return process.findings.filter(({ id, severity }) => (finding ? id === finding : severity !== "info"));
}

/**
 * @param {Process} process
 * @param {string} address a graph's place, a dot and the node's
 * @returns {WaitNode | undefined}
 */
export function nodeAt(process, address) {
  const [graph, node] = address.split(".").map(Number);
  return process.graphs[graph]?.nodes[node];
}

/**
 * Returns a test for the filters that keep or drop a whole stack.
 * @param {Process} process
 * @param {Filters} filters
 */
function stackFilter(process, { state, finding, group, only }) {
  const causes = new Set(blaming(process, finding).map(({ id }) => id));
  /** @param {Stack} stack */
  return (stack) =>
    (!state || process.groups[stack.group].state === state) &&
    (!finding || isInvolved(stack, finding)) &&
    (!group || stack.group === Number(group)) &&
    (only !== "busy" || !process.groups[stack.group].idle) &&
    (only !== "causes" || Boolean(stack.cause_of?.some((id) => causes.has(id))));
}

/**
 * @param {Term} term
 * @param {string} [state]
 */
function isState({ field, word }, state = "") {
  if (field !== "state") return false;
  const [wanted, own] = [word.toLowerCase(), state.toLowerCase()];
  return own === wanted || (own === `${wanted} (nil chan)` && wanted.startsWith("chan"));
}

/**
 * Returns a test of whether a term fits what is a task's own: its ids, its name and its locks.
 * @param {Process} process
 * @param {Term} term
 * @returns {(task: number) => boolean}
 */
function taskTest(process, { field, word, text, isIn }) {
  const { ids, parents } = process;
  const named = process.named.get(text) && field === "any" && new Set(process.named.get(text));
  if (named) return (task) => named.has(task);
  switch (field) {
    case "id":
      return (task) => ids[task] === word;
    case "parent":
      return (task) => parents[task] === word;
    case "number":
    case "hash":
      return (task) => ids[task] === word.replace("#", "") || isIn(taskName(process, task));
    case "any": {
      const texts = taskTexts(process);
      return (task) => isIn(texts[task]);
    }
    default:
      return () => false;
  }
}

/**
 * @param {Process} process
 * @param {Filters} filters
 * @returns {Match}
 */
export function matchTasks(process, filters) {
  const { stacks, tasks } = process;
  const search = parseSearch(filters.q ?? "", process.index);
  const frames = searchFrames(process, search, filters.function);
  const isKept = stackFilter(process, filters);
  const passes = stacks.map((stack) => isKept(stack) && frames.isIn(stack));
  const node = filters.node ? (nodeAt(process, filters.node) ?? { title: "" }) : undefined;
  const [ownStacks, ownTasks] = [new Set(node?.stacks), new Set(node?.tasks)];

  const texts = search.terms.length > 0 ? stackTexts(process) : [];
  const masks = stacks.map((stack, i) => {
    if (search.terms.length === 0 || !passes[i]) return 0;
    const g = process.groups[stack.group];
    const site = g.site === undefined ? 0 : frames.maskOf({ frames: [g.site] }); // A report without detail has only that.
    return (
      site |
      frames.maskOf(stack) |
      search.maskBy((term) => isState(term, stack.runtime_state) || (term.field === "any" && term.isIn(texts[i])))
    );
  });
  const counts = stacks.map(() => 0);
  const unseen = stacks.map((stack) => stack.tasks);
  /** Counts some tasks of a stack if they are wanted. @type {(stack: number, many: number, own: number, task?: number) => boolean} */
  const tally = (stack, many, own, task = -1) => {
    const taken = Math.min(many, unseen[stack]);
    unseen[stack] -= taken;
    if ((masks[stack] | own) !== search.wanted || (node && !ownStacks.has(stack) && !ownTasks.has(task))) return false;
    counts[stack] += taken;
    return true;
  };

  const tests = search.terms.map((term) => taskTest(process, term));
  const listed = [];
  for (let task = 0; task < tasks.stack.length; task++) {
    if (!passes[tasks.stack[task]]) continue;
    let own = 0;
    for (let i = 0; i < tests.length; i++) if (tests[i](task)) own |= 1 << i;
    if (tally(tasks.stack[task], 1, own, task)) listed.push(task);
  }
  // A profile lists no tasks, but counts them by their labels.
  for (const [i, stack] of stacks.entries()) {
    if (!passes[i]) continue;
    for (const { text, tasks } of stack.labels ?? [])
      tally(
        i,
        tasks,
        search.maskBy((term) => isFreeText(term) && term.isIn(text)),
      );
    tally(i, unseen[i], 0);
  }
  return { counts, tasks: listed, found: frames.found };
}

/** @param {Term} term */
function isFreeText({ field }) {
  return field === "any" || field === "number" || field === "hash";
}

/**
 * Returns the places of the recorded waits that pass the filters, of whatever event.
 * @param {Process} process
 * @param {Filters} filters
 */
export function matchRecorded(process, filters) {
  const { state, finding } = filters;
  const search = parseSearch(filters.q ?? "", process.index);
  const frames = searchFrames(process, search, filters.function);
  const places = [...process.recorded.keys()].filter((place) => {
    const wait = process.recorded[place];
    const own = search.maskBy((term) => term.field === "any" && term.isIn(`${wait.state} ${wait.waits_on}`));
    return (
      (!state || wait.state === state) &&
      (!finding || wait.evidence_of?.includes(finding)) &&
      frames.isIn(wait) &&
      (frames.maskOf(wait) | own) === search.wanted
    );
  });
  return { places, found: frames.found };
}
