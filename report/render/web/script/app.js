// Shows the view that the address names. The findings and the inputs are in the page already.

import { loadIndex, loadProcess } from "./data.js";
import { el, empty, fill } from "./dom.js";
import { chosen, currentView, linkTo } from "./route.js";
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

/** The filters that follow from one of these views to the other. */
const SHARED_FILTERS = { views: ["tasks", "flame"], names: ["q", "state", "finding", "group", "only", "frames"] };

export function start() {
  document.documentElement.classList.add("script");
  addEventListener("hashchange", show);
  addEventListener("choice", markShown);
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

async function show() {
  const [view, address] = [shownView(), location.hash];
  const section = byId(view === "findings" || view === "inputs" ? view : "drawn");
  const content = section.id === "drawn" ? await drawView(view).catch(cannotDraw) : [];
  if (location.hash !== address) return; // Another view was asked for meanwhile.

  const focused = document.activeElement;
  fill(byId("drawn"), content);
  for (const id of ["findings", "drawn", "inputs"]) byId(id).hidden = id !== section.id;
  markShown();

  const finding = view === "findings" && document.getElementById(currentView());
  if (finding instanceof HTMLDetailsElement) {
    finding.open = true;
    finding.scrollIntoView();
    finding.querySelector("summary")?.focus({ preventScroll: true });
    return;
  }
  scrollTo(0, 0);
  // The link or menu that led here may be gone; the keyboard must not fall back to the top of the page.
  if (focused && !focused.checkVisibility()) {
    const next = document.getElementById(focused.id) ?? document.querySelector(".tabs [aria-current]");
    if (next instanceof HTMLElement) next.focus();
  }
}

/** @param {string} view */
async function drawView(view) {
  const index = await loadIndex();
  const draw = PROCESS_VIEWS.get(view);
  if (!draw) return processesView(index);
  const place = Number(chosen("process") || index.first);
  if (!index.processes[place]) return [empty("This report has no such process.")];
  const process = await loadProcess(place);
  if (currentView() !== view) return [];
  return [index.processes.length > 1 && processPicker(index, place, process), ...draw(process)];
}

/** @param {Error} error */
function cannotDraw(error) {
  reportError(error);
  return [empty(`This view could not be drawn: ${error.message}. The file may be damaged, or the browser older than 2024.`)];
}

/**
 * @param {PageIndex} index
 * @param {number} place
 * @param {Process} process
 */
function processPicker({ processes }, place, process) {
  const options = processes.map((entry, i) => el("option", { selected: i === place }, entry.name));
  const select = el("select", { id: "process", "aria-label": "Process" }, options);
  select.addEventListener("change", () => {
    location.hash = linkTo(currentView(), { process: select.selectedIndex, q: chosen("q") });
  });
  return el(
    "div",
    "controls",
    select,
    el("span", "muted", process.description.slice(processes[place].name.length).replace(/^ · /, "")),
  );
}

/** Brings the tabs up to date, and says which address has been drawn. */
function markShown() {
  const view = shownView();
  const filters = Object.fromEntries(SHARED_FILTERS.names.map((name) => [name, chosen(name)]));
  for (const tab of document.querySelectorAll(".tabs a")) {
    const own = tab.getAttribute("data-view") ?? "";
    const shares = own !== view && [own, view].every((each) => SHARED_FILTERS.views.includes(each));
    tab.setAttribute("href", linkTo(own, shares ? filters : {}));
    tab.ariaCurrent = own === view ? "page" : null;
  }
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
