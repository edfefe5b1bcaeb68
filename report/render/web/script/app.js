// Shows the view that the address names. The findings and the inputs are in the page already.

import { loadIndex, loadProcess } from "./data.js";
import { el, empty, fill } from "./dom.js";
import { beginVisit, forgetVisit, loadMemory, recall, remember, rememberFold, saveMemory } from "./memory.js";
import { choose, chosen, currentChoices, currentView, linkTo } from "./route.js";
import { followProcess, portable, updateTabs } from "./tabs.js";
import { flameView } from "./view-flame.js";
import { processesView } from "./view-processes.js";
import { recordedView } from "./view-recorded.js";
import { tasksView } from "./view-tasks.js";
import { timeView } from "./view-time.js";
import { waitsView } from "./view-waits.js";

/** @type {Map<string, (process: Process) => Child[]>} */
const PROCESS_VIEWS = new Map(
  Object.entries({ waits: waitsView, flame: flameView, time: timeView, tasks: tasksView, recorded: recordedView }),
);

/** @type {PageIndex | undefined} */
let loadedIndex;

export function start() {
  document.documentElement.classList.add("script");
  history.scrollRestoration = "manual";
  loadMemory();
  addEventListener("hashchange", show);
  addEventListener("choice", () => {
    beginVisit(true);
    markShown();
  });
  addEventListener("scroll", noteScroll);
  addEventListener("click", noteClick, true);
  addEventListener("pagehide", () => {
    noteScroll();
    saveMemory();
  });
  addEventListener("keydown", focusSearch);
  byId("theme").addEventListener("click", switchTheme);
  return show();
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

function shownView() {
  const view = currentView();
  return PROCESS_VIEWS.has(view) || view === "processes" || view === "inputs" ? view : "findings";
}

function noteScroll() {
  if (document.body.dataset.shown === location.hash) remember("scroll", scrollY);
}

/** A link opens its address afresh, unless it is a tab. @param {MouseEvent} event */
function noteClick({ target }) {
  noteScroll();
  const link = target instanceof Element && target.closest("main a[href^='#']");
  if (link instanceof HTMLAnchorElement && link.hash !== location.hash) forgetVisit(link.hash);
}

async function show() {
  const [view, address] = [shownView(), location.hash];
  const section = byId(view === "findings" || view === "inputs" ? view : "drawn");
  const draw = await prepareView(view).catch((error) => () => cannotDraw(error));
  if (location.hash !== address) return; // Another view was asked for meanwhile.

  const focused = document.activeElement;
  beginVisit();
  followProcess(view, loadedIndex);
  const scroll = recall("scroll");
  fill(byId("drawn"), draw());
  for (const id of ["findings", "drawn", "inputs"]) byId(id).hidden = id !== section.id;
  if (section.id !== "drawn") {
    for (const [i, details] of section.querySelectorAll("details").entries()) rememberFold(details, `fold ${i}`);
  }

  const named = view === "findings" && document.getElementById(currentView());
  if (named instanceof HTMLDetailsElement && scroll === undefined) {
    named.open = true;
    named.scrollIntoView();
    named.querySelector("summary")?.focus({ preventScroll: true });
  } else scrollTo(0, scroll ?? 0);
  markShown();
  // The link or menu that led here may be gone; the keyboard must not fall back to the top of the page.
  if (focused && !focused.checkVisibility() && !document.activeElement?.matches("summary")) {
    const next = document.getElementById(focused.id) ?? document.querySelector(".tabs [aria-current]");
    if (next instanceof HTMLElement) next.focus({ preventScroll: true });
  }
}

/**
 * Unpacks what a view needs.
 * @param {string} view
 * @returns {Promise<() => Child[]>} what draws it
 */
async function prepareView(view) {
  const index = await loadIndex();
  loadedIndex = index;
  const draw = PROCESS_VIEWS.get(view);
  if (!draw) return () => (view === "processes" ? processesView(index) : []);
  const place = Number(chosen("process") || (index.first[view] ?? 0));
  if (!index.processes[place]) return () => [empty("This report has no such process.")];
  const process = await loadProcess(place);
  return () => {
    const inFleet = index.processes.length > 1;
    if (inFleet) choose({ process: place }); // The view's links must lead to the same process.
    try {
      return [inFleet && processPicker(place, process), ...draw(process)];
    } catch (error) {
      return cannotDraw(error);
    }
  };
}

/** @param {unknown} error */
function cannotDraw(error) {
  reportError(error);
  return [empty(`This view could not be drawn: ${error}. The file may be damaged, or the browser older than 2024.`)];
}

/**
 * @param {number} place
 * @param {Process} process
 */
function processPicker(place, process) {
  const view = currentView();
  const options = process.index.processes.map(({ name, views }, i) =>
    el("option", { selected: i === place }, name, !views.includes(view) && " (nothing here)"),
  );
  const select = el("select", { id: "process", "aria-label": "Process" }, options);
  select.addEventListener("change", () => {
    location.hash = linkTo(view, { process: select.selectedIndex, ...portable(currentChoices()) });
  });
  return el("div", "controls", select, el("span", "muted", process.description.slice(process.name.length).replace(/^ · /, "")));
}

/** Brings the tabs up to date, and says which address has been drawn. */
function markShown() {
  updateTabs(shownView(), loadedIndex);
  document.body.dataset.shown = location.hash;
}

/** @param {KeyboardEvent} event */
function focusSearch(event) {
  const search = document.querySelector("input[type=search]");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === search || !(search instanceof HTMLInputElement))
    return;
  event.preventDefault();
  search.focus();
  search.select();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}
