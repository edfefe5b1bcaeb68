// The address's fragment holds all that is chosen, as in #tasks?process=2&q=reserve.

/** @param {string} address a fragment with its # */
export function parseAddress(address) {
  const [view, ...query] = address.slice(1).split("?");
  return { view: view || "findings", choices: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

export function currentView() {
  return parseAddress(location.hash).view;
}

/** @returns {Record<string, string | undefined>} */
export function currentChoices() {
  return parseAddress(location.hash).choices;
}

/** Returns "" for what is not chosen. @param {string} name */
export function chosen(name) {
  return currentChoices()[name] ?? "";
}

/**
 * @param {string} view
 * @param {Choices} choices
 */
export function addressOf(view, choices) {
  const set = Object.entries(choices).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(set.map(([name, value]) => [name, String(value)])).toString();
  return query ? `#${view}?${query}` : `#${view}`;
}

/**
 * Returns a link to a view of the same process.
 * @param {string} view
 * @param {Choices} [choices]
 */
export function linkTo(view, choices) {
  return addressOf(view, { process: chosen("process"), ...choices });
}

/**
 * Returns a link to the same view, with some choices changed.
 * @param {Choices} changes
 */
export function linkWith(changes) {
  return addressOf(currentView(), { ...currentChoices(), ...changes });
}

/**
 * Records a choice within the view, which redraws only what it must.
 * @param {Choices} changes
 * @param {"replaceState" | "pushState"} [how] pushState lets Back undo it
 */
export function choose(changes, how = "replaceState") {
  history[how](null, "", linkWith(changes));
  dispatchEvent(new Event("choice"));
}
