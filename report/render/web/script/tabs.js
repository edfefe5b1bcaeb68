// Each tab leads back to where it was left.

import { lastAddresses } from "./memory.js";
import { addressOf, chosen, parseAddress } from "./route.js";

/** The filters that follow from one of these views to the other. */
const SHARED_FILTERS = {
  views: ["tasks", "flame"],
  names: ["q", "state", "finding", "group", "node", "function", "only", "frames"],
};

/** The choices that mean the same in any process. */
const PORTABLE_CHOICES = ["q", "state", "frames", "root", "list", "sort", "order"];

/** @param {Choices} choices */
export function portable(choices) {
  return Object.fromEntries(PORTABLE_CHOICES.map((name) => [name, choices[name]]));
}

/**
 * Notes that the address names the process that the other tabs should show too. A view that had nothing
 * for their process, and so opened on another, does not take them along.
 * @param {string} view
 * @param {PageIndex} [index]
 */
export function followProcess(view, index) {
  const lacksView = index?.processes[Number(followedProcess())]?.views.includes(view) === false;
  const standsIn = lacksView && chosen("process") === String(index?.first[view]);
  if (chosen("process") && !standsIn) lastAddresses().process = location.hash;
}

function followedProcess() {
  return parseAddress(lastAddresses().process ?? "").choices.process;
}

/**
 * @param {string} shown the view
 * @param {PageIndex} [index]
 */
export function updateTabs(shown, index) {
  const last = lastAddresses();
  last[shown] = location.hash || "#findings";
  if (SHARED_FILTERS.views.includes(shown)) last.shared = location.hash;
  for (const tab of document.querySelectorAll(".tabs a")) {
    const view = tab.getAttribute("data-view") ?? "";
    tab.setAttribute(
      "href",
      view !== shown && index?.first[view] !== undefined ? wayBack(view, index) : (last[view] ?? `#${view}`),
    );
    tab.ariaCurrent = view === shown ? "page" : null;
  }
}

/**
 * @param {string} view of one process
 * @param {PageIndex} index
 */
function wayBack(view, { processes, first }) {
  const last = lastAddresses();
  const followed = followedProcess();
  const fits = processes[Number(followed)]?.views.includes(view);
  const process = processes.length > 1 ? (fits ? followed : String(first[view])) : undefined;
  /** @type {(address?: string) => Choices} */
  const carried = (address = "") => {
    const { choices } = parseAddress(address);
    return choices.process === process || !process ? choices : { ...portable(choices), process };
  };
  const own = carried(last[view]);
  if (!SHARED_FILTERS.views.includes(view)) return addressOf(view, own);
  const shared = carried(last.shared);
  const changed = SHARED_FILTERS.names.filter((name) => own[name] !== shared[name]);
  const changes = changed.flatMap((name) => [
    [name, shared[name]],
    ["zoom", undefined],
  ]);
  return addressOf(view, { ...own, ...Object.fromEntries(changes) });
}
