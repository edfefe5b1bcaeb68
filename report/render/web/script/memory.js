// Remembers what no address holds, for Back, a reload and the tabs: how far each address was scrolled and
// unfolded, and where each tab was left. It lasts as long as the browser's tab.

const MAX_VISITS = 100;

/**
 * @typedef {Record<string, number | undefined>} Visit
 * @typedef {{visits: [address: string, visit: Visit][], tabs: Record<string, string | undefined>}} Memory the latest last
 */

/** @type {Memory} */
let memory = { visits: [], tabs: {} };

/** Of the address that is shown. @type {Visit} */
let visit = {};

function storageKey() {
  return `taskdump ${location.pathname} ${document.title}`;
}

export function loadMemory() {
  try {
    memory = JSON.parse(sessionStorage.getItem(storageKey()) ?? "null") ?? memory;
  } catch {
    // A browser that stores nothing forgets at a reload, and no sooner.
  }
}

export function saveMemory() {
  try {
    sessionStorage.setItem(storageKey(), JSON.stringify(memory));
  } catch {
    // As above.
  }
}

/** @param {string} address */
export function forgetVisit(address) {
  memory.visits = memory.visits.filter(([other]) => other !== address);
}

/**
 * Takes up an earlier visit to the address, or begins one.
 * @param {boolean} [continued] a choice has changed the address, and all else stays as it is
 */
export function beginVisit(continued) {
  visit = continued ? { ...visit } : (new Map(memory.visits).get(location.hash) ?? {});
  forgetVisit(location.hash);
  memory.visits = [...memory.visits.slice(-MAX_VISITS), [location.hash, visit]];
}

/**
 * @param {string} name
 * @param {number} value
 */
export function remember(name, value) {
  visit[name] = value;
}

/** @param {string} name */
export function recall(name) {
  return visit[name];
}

/**
 * Keeps a details element as it was left.
 * @param {HTMLDetailsElement} details
 * @param {string} name
 */
export function rememberFold(details, name) {
  details.open = Boolean(recall(name) ?? details.open);
  details.ontoggle = () => remember(name, Number(details.open));
}

/** The address at which each tab was left, by its view. */
export function lastAddresses() {
  return memory.tabs;
}
