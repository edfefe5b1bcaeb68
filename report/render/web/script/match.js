// Finds the tasks that pass the search and the filters.

import { taskName } from "./data.js";
import { chosen } from "./route.js";

const MAX_TERMS = 30; // Each has one bit of a mask.

/**
 * A search: every word or "quoted phrase" must be found, and none that begins with a minus. The words
 * may be found in different places, so each place gives a mask of those that it has.
 * @param {string} text
 */
export function parseSearch(text) {
  const terms = [...text.toLowerCase().matchAll(/(-(?=\S))?(?:"([^"]+)"?|(\S+))/g)].slice(0, MAX_TERMS);
  const words = terms.map((term) => term[2] ?? term[3]);
  const wanted = terms.reduce((mask, term, i) => (term[1] ? mask : mask | (1 << i)), 0);
  /** @param {(word: string) => boolean} has */
  const maskBy = (has) => words.reduce((mask, word, i) => (has(word) ? mask | (1 << i) : mask), 0);
  return {
    isEmpty: words.length === 0,
    wanted,
    maskBy,
    /** @param {string} place */
    maskOf(place) {
      const lower = place.toLowerCase();
      return maskBy((word) => lower.includes(word));
    },
  };
}

/**
 * Searches every frame once, however many stacks have it.
 * @param {Process} process
 * @param {ReturnType<typeof parseSearch>} search
 */
export function searchFrames(process, search) {
  const masks = search.isEmpty ? [] : process.frames.map((f) => search.maskOf(`${f.function}:${f.line} ${f.file}:${f.line}`));
  return {
    /** @param {number} frame */
    found: (frame) => (masks[frame] & search.wanted) !== 0,
    /** @param {number[]} frames */
    maskOf: (frames) => (search.isEmpty ? 0 : frames.reduce((mask, frame) => mask | masks[frame], 0)),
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
 * @param {Stack} stack
 * @param {string} finding empty for any
 */
export function isCause(stack, finding) {
  return stack.cause_of?.some((id) => !finding || id === finding) ?? false;
}

/**
 * Returns a test for the filters other than the search.
 * @param {Process} process
 */
function stackFilter(process) {
  const [state, finding, group, only] = ["state", "finding", "group", "only"].map(chosen);
  /** @param {Stack} stack */
  return (stack) =>
    (!state || process.groups[stack.group].state === state) &&
    (!finding || isInvolved(stack, finding)) &&
    (!group || stack.group === Number(group)) &&
    (only !== "busy" || !process.groups[stack.group].idle) &&
    (only !== "causes" || isCause(stack, finding));
}

/**
 * @param {Process} process
 * @returns {Match}
 */
export function matchTasks(process) {
  const { stacks, tasks } = process;
  const search = parseSearch(chosen("q"));
  const frames = searchFrames(process, search);
  const passes = stacks.map(stackFilter(process));
  if (search.isEmpty) {
    const listed = tasks.stack.map((_, task) => task).filter((task) => passes[tasks.stack[task]]);
    return { counts: stacks.map((stack, i) => (passes[i] ? stack.tasks : 0)), tasks: listed, found: frames.found };
  }

  const groupMasks = process.groups.map((g) => search.maskOf(`${g.where} ${g.kind} ${g.state} ${g.waits_on} ${g.holds_thread}`));
  const masks = stacks.map(
    (stack) =>
      groupMasks[stack.group] |
      frames.maskOf(stack.frames) |
      frames.maskOf(stack.creator ?? []) |
      search.maskOf(`${stack.object ?? ""} ${stack.marks ?? ""}`),
  );
  const counts = stacks.map(() => 0);
  const unseen = stacks.map((stack) => stack.tasks);
  /** Counts some tasks of a stack if the search finds them. @type {(stack: number, many: number, own: number) => boolean} */
  const tally = (stack, many, own) => {
    const taken = Math.min(many, unseen[stack]);
    unseen[stack] -= taken;
    if (!passes[stack] || (masks[stack] | own) !== search.wanted) return false;
    counts[stack] += taken;
    return true;
  };

  const listed = [];
  for (const [task, stack] of tasks.stack.entries()) {
    if (!passes[stack]) continue;
    const [name, id, parent] = [taskName(process, task).toLowerCase(), process.ids[task], process.parents[task]];
    const own = search.maskBy((word) => name.includes(word) || word === `id:${id}` || word === `parent:${parent}`);
    if (tally(stack, 1, own)) listed.push(task);
  }
  // A profile lists no tasks, but counts them by their labels.
  for (const [i, stack] of stacks.entries()) {
    for (const labels of stack.labels ?? []) tally(i, labels.tasks, search.maskOf(labels.text));
    tally(i, unseen[i], 0);
  }
  return { counts, tasks: listed, found: frames.found };
}
