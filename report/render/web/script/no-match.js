// Says why nothing matches, and what does.

import { findingsWithTasks } from "./controls.js";
import { localName, oncePerProcess, siteOf, taskName } from "./data.js";
import { el, empty } from "./dom.js";
import { count, sum } from "./format.js";
import { FILTERS, matchRecorded, matchTasks } from "./match.js";
import { chosen, currentChoices, linkTo, linkWith } from "./route.js";
import { parseSearch } from "./search.js";

const MAX_SUGGESTIONS = 4;
const LEAST_PREFIX = 4; // of a name that is like the one searched for

/** @typedef {Record<string, string | undefined>} Changes */

/** @type {() => Changes} */
const noFilters = () => Object.fromEntries([...FILTERS, "zoom"].map((name) => [name, undefined]));

/** @param {Process} process */
export function noSnapshot(process) {
  const recorded = process.recorded.length > 0 && el("a", { href: linkTo("recorded") }, "See its recorded waits.");
  return empty("This process has no dump of its tasks. ", recorded);
}

/**
 * @param {Child[]} leads to what does match
 * @param {...(Child | Child[])} help
 */
export function noMatch(leads, ...help) {
  return el(
    "div",
    "card rows no-match",
    el("p", "", el("b", "", "Nothing matches. "), el("a", { href: linkWith(noFilters()), class: "clear" }, "Clear the filters.")),
    el(
      "ul",
      "leads",
      leads.map((lead) => lead && el("li", "", lead)),
    ),
    ...help,
  );
}

/** @param {Process} process */
export function noTasks(process) {
  const q = chosen("q");
  const leads = [...nearMatches(process, (filters) => sum(matchTasks(process, filters).counts), "task")];
  const waits = q ? matchRecorded(process, { q }).places : [];
  if (waits.length > 0) {
    leads.push(
      el("a", { href: linkTo("recorded", { q, event: process.recorded[waits[0]].event }) }, "Some recorded waits match."),
    );
  }
  leads.push(...findingsNaming(process, q));
  return noMatch(leads, q ? searchHelp(process) : []);
}

/**
 * Returns links for the findings that name what is searched for, though no stack of this snapshot does.
 * @param {Process} process
 * @param {string} q
 */
function findingsNaming(process, q) {
  const names = parseSearch(q, process.index).terms.map(({ word }) => word.replace(/:\d+$/, "").toLowerCase());
  const withTasks = findingsWithTasks(process);
  return process.findings
    .filter(
      ({ title, site }) => names.length > 0 && names.every((name) => name && `${title} ${site}`.toLowerCase().includes(name)),
    )
    .map((finding) => {
      const { id, title, over } = finding;
      if (withTasks.includes(finding)) return el("a", { href: linkTo("tasks", { finding: id }) }, `The tasks of "${title}"`);
      const why = over ? "its tasks had gone by" : "it has no tasks in";
      return el("a", { href: `#finding-${id}` }, `A finding names it, but ${why} this snapshot.`);
    });
}

/**
 * @param {Process} process
 * @param {string} event
 */
export function noWaits(process, event) {
  /** @type {(filters: Changes, event: string) => number} */
  const size = (filters, event) =>
    sum(
      matchRecorded(process, filters).places.map((place) =>
        process.recorded[place].event === event ? process.recorded[place].count : 0,
      ),
    );
  const others = (process.events ?? []).map(({ id, name }) => {
    const events = size(currentChoices(), id);
    return events > 0 && el("a", { href: linkWith({ event: id }) }, `${count(events, "event")} under "${name}"`);
  });
  const tasks = chosen("q") ? sum(matchTasks(process, { q: chosen("q") }).counts) : 0;
  return noMatch(
    [
      ...others,
      ...nearMatches(process, (filters) => size(filters, event), "event"),
      tasks > 0 && el("a", { href: linkTo("tasks", { q: chosen("q") }) }, `${count(tasks, "task")} in the newest snapshot`),
    ],
    el("p", "muted", "The search looks at the functions, files and lines of one kind of wait at a time."),
  );
}

/**
 * Yields links to what matches with less asked for: without the filters, by one word, or by a like name.
 * @param {Process} process
 * @param {(filters: Changes) => number} size
 * @param {string} noun
 * @returns {Generator<Child>}
 */
function* nearMatches(process, size, noun) {
  const q = chosen("q");
  /** @type {(q: string, ...why: Child[]) => Child} */
  const lead = (q, ...why) => {
    const found = size({ q });
    return found > 0 && el("a", { href: linkWith({ ...noFilters(), q }) }, `${count(found, noun)} `, why);
  };
  if (!q) return;
  const unfiltered = FILTERS.some((name) => name !== "q" && chosen(name)) && lead(q, "without the other filters");
  if (unfiltered) return yield unfiltered;
  for (const { text, word, field, without } of parseSearch(q, process.index).terms.slice(0, MAX_SUGGESTIONS)) {
    if (without) continue;
    const alone = text !== q && lead(text, "for ", el("code", "", text), " alone");
    yield alone || el("span", "", `No ${noun} has `, el("code", "", text));
    if (alone || (field !== "any" && field !== "creator")) continue;
    const wider = word.replace(/:\d+$/, "");
    const anyLine = wider !== "" && wider !== text && lead(wider, "for ", el("code", "", wider));
    if (anyLine) yield anyLine;
    else for (const name of likeNames(process, wider)) yield lead(name, "for ", el("code", "", name));
  }
}

/** The functions without their packages, the application's first. */
const localNames = oncePerProcess(({ frames }) => {
  const ordered = [...frames.filter((frame) => frame.application), ...frames.filter((frame) => !frame.application)];
  return [...new Set(ordered.map(localName))].map((name) => ({ name, lower: name.toLowerCase() }));
});

/**
 * Returns the functions that have the longest beginning of the last part of a name.
 * @param {Process} process
 * @param {string} name
 */
function likeNames(process, name) {
  const last = name.slice(name.lastIndexOf(".") + 1, name.lastIndexOf(".") + 40).toLowerCase();
  /** @type {ReturnType<typeof localNames>} */
  let like = [];
  for (let length = LEAST_PREFIX; length <= last.length; length++) {
    const start = last.slice(0, length);
    const closer = (like.length > 0 ? like : localNames(process)).filter(({ lower }) => lower.includes(start));
    if (closer.length === 0) break;
    like = closer;
  }
  return like.slice(0, MAX_SUGGESTIONS).map(({ name }) => name);
}

/**
 * Says what can be searched for, with examples from these very tasks.
 * @param {Process} process
 */
function searchHelp(process) {
  const site = process.groups.map((group) => siteOf(process, group)).find(Boolean);
  const task = process.tasks.stack.length - 1;
  const name = task >= 0 ? taskName(process, task) : process.stacks.find((stack) => stack.labels)?.labels?.[0].text;
  const states = new Set(process.stacks.map((stack) => stack.runtime_state ?? process.groups[stack.group].state));
  /** @type {[string, (string | false | undefined)[]][]} */
  const examples = [
    ["A function", [site && (site.spellings?.[0] ?? localName(site))]],
    ["A line", [site && site.line > 0 && site.file !== "" && `${site.file.split("/").at(-1)}:${site.line}`]],
    ["An id", [task >= 0 && process.ids[task] !== "" && `#${process.ids[task]}`]],
    ["A name or label", [name && `"${name}"`]],
    ["A state", [...states].sort()],
  ];
  /** @param {string} q */
  const link = (q) => el("a", { href: linkWith({ ...noFilters(), q }), class: "whole" }, el("code", "", q));
  const where = process.index.processes.length > 1 ? " of this process" : "";
  return [
    el("p", "muted", `The search looks at the newest snapshot${where}, and takes lines pasted from a dump or a finding.`),
    el(
      "dl",
      "examples",
      examples.flatMap(([what, texts]) => {
        const links = texts.flatMap((text) => (text ? [link(text)] : []));
        return links.length > 0 ? [el("dt", "muted", what), el("dd", "inline", links)] : [];
      }),
    ),
    task < 0 && el("p", "muted", "These inputs only count tasks, so they have no ids."),
  ].filter((part) => part !== false);
}
