// The address's fragment holds all that is chosen, as in #tasks?process=2&q=reserve.

/** @typedef {Record<string, string | number | undefined>} Choices */

function parseRoute() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { view: view || "findings", choices: new URLSearchParams(query.join("?")) };
}

export function currentView() {
  return parseRoute().view;
}

/** Returns "" for what is not chosen. @param {string} name */
export function chosen(name) {
  return parseRoute().choices.get(name) ?? "";
}

/**
 * @param {string} view
 * @param {Choices} choices
 */
function fragment(view, choices) {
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
  return fragment(view, { process: chosen("process"), ...choices });
}

/**
 * Records a choice within the view, which redraws only what it must.
 * @param {Choices} changes
 * @param {"replaceState" | "pushState"} [how] pushState lets Back undo it
 */
export function choose(changes, how = "replaceState") {
  const { view, choices } = parseRoute();
  history[how](null, "", fragment(view, { ...Object.fromEntries(choices), ...changes }));
  dispatchEvent(new Event("choice"));
}
