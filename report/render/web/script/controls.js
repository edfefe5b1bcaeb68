// Form controls that keep their value in the address.

import { localName } from "./data.js";
import { button, el, fill } from "./dom.js";
import { STATES } from "./format.js";
import { isInvolved, nodeAt } from "./match.js";
import { choose, chosen } from "./route.js";

const TYPING_PAUSE = 120; // milliseconds

/**
 * @param {string} label
 * @param {() => void} redraw
 */
export function searchBox(label, redraw) {
  const hint = 'Every word must be found. Also: "a phrase", -without, #42, parent:42. Press / to get here.';
  const input = el("input", {
    type: "search",
    name: "q",
    placeholder: label,
    "aria-label": label,
    title: hint,
    spellcheck: "false",
  });
  input.value = chosen("q");
  let timer = 0;
  const commit = () => {
    clearTimeout(timer);
    if (!input.isConnected || input.value === chosen("q") || document.body.dataset.shown !== location.hash) return;
    choose({ q: input.value, zoom: "" });
    redraw();
  };
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(commit, TYPING_PAUSE);
  });
  input.addEventListener("change", commit); // A click on a tab may come before the pause.
  return input;
}

/**
 * @param {string} name of the choice
 * @param {string} label
 * @param {[value: string, text: string][]} options the first is the default
 * @param {() => void} redraw
 */
export function menu(name, label, options, redraw) {
  const value = chosen(name);
  const select = el(
    "select",
    { name, "aria-label": label },
    options.map(([own, text]) => el("option", { value: own, selected: own === value }, text)),
  );
  select.addEventListener("change", () => {
    choose({ [name]: select.value, zoom: "" });
    redraw();
  });
  return select;
}

/**
 * @param {string} name of the choice
 * @param {string} value that it has while the box is ticked
 * @param {string} label
 * @param {() => void} redraw
 */
export function tickBox(name, value, label, redraw) {
  const input = el("input", { type: "checkbox", name, checked: chosen(name) === value });
  input.addEventListener("change", () => {
    choose({ [name]: input.checked ? value : "", zoom: "" });
    redraw();
  });
  return el("label", "", input, label);
}

/**
 * @param {FindingLabel[]} findings
 * @param {() => void} redraw
 */
export function findingMenu(findings, redraw) {
  /** @type {[string, string][]} */
  const options = findings.map((finding) => [finding.id, finding.title]);
  return options.length > 0 && menu("finding", "Finding", [["", "Filter by finding"], ...options], redraw);
}

/**
 * Offers the states that some of the items are in.
 * @param {{state?: State}[]} items
 * @param {() => void} redraw
 */
export function stateMenu(items, redraw) {
  /** @type {[string, string][]} */
  const states = STATES.filter((state) => items.some((item) => item.state === state)).map((state) => [state, state]);
  return menu("state", "State", [["", "Any state"], ...states], redraw);
}

/**
 * The findings of a process that name some of its tasks.
 * @param {Process} process
 */
export function findingsWithTasks(process) {
  const marked = process.stacks.filter((stack) => stack.cause_of ?? stack.victim_of);
  return process.findings.filter((finding) => marked.some((stack) => isInvolved(stack, finding.id)));
}

/**
 * Shows a filter that came with a link, as a button that takes it off.
 * @param {string} name of the choice
 * @param {string} text
 * @param {() => void} redraw
 */
export function chip(name, text, redraw) {
  const release = button(`${text} ✕`, () => {
    choose({ [name]: "", zoom: "" }, "pushState");
    release.parentElement?.querySelector("input")?.focus();
    release.remove();
    redraw();
  });
  release.className = "chosen";
  return chosen(name) !== "" && release;
}

/**
 * @param {Process} process
 * @param {() => void} redraw
 */
export function functionChip(process, redraw) {
  const name = chosen("function");
  const frame = name !== "" && process.frames.find((each) => each.function === name);
  return chip("function", `In ${frame ? localName(frame) : name}`, redraw);
}

/**
 * The filters that the table of tasks and the flame graph share.
 * @param {Process} process
 * @param {() => void} redraw
 */
export function taskFilters(process, redraw) {
  const findings = findingsWithTasks(process);
  /** @type {[string, string][]} */
  const kinds = [
    ["", "All tasks"],
    ["busy", "Not idle"],
  ];
  if (findings.length > 0) kinds.push(["causes", "Causes only"]);
  return [
    searchBox("Search frames, ids, names", redraw),
    stateMenu(process.groups, redraw),
    menu("only", "Which tasks", kinds, redraw),
    findingMenu(findings, redraw),
    chip("group", "One group only", redraw),
    chip("node", `From Waits: ${nodeAt(process, chosen("node"))?.title ?? "none"}`, redraw),
    functionChip(process, redraw),
  ];
}

/**
 * Lays out a view whose controls stay, and so keep the focus, while its results are redrawn.
 * @param {(redraw: () => void) => Child[]} controls
 * @param {() => {status: string, content: Child[]}} results
 */
export function filtered(controls, results) {
  const [line, area] = [el("span", { role: "status", class: "muted" }), el("div", "rows")];
  const redraw = () => {
    const { status, content } = results();
    fill(line, status);
    fill(area, content);
  };
  redraw();
  return [el("div", "controls", controls(redraw), line), area];
}
