// Small things that several views show.

import { el, svg } from "./dom.js";
import { highest, number, shortName } from "./format.js";

/** @param {State} state */
export function stateLabel(state) {
  return el("span", `dot ${state}`, state);
}

/**
 * A function's name, with its package dimmed.
 * @param {Process} process
 * @param {string} name
 */
export function codeName(process, name) {
  const short = shortName(process, name);
  return el("code", "", el("span", "muted package", name.slice(0, name.length - short.length)), short);
}

/** @param {number[]} counts */
export function sparkline(counts = []) {
  if (counts.length < 2) return undefined;
  const flat = counts.every((value) => value === counts[0]);
  const top = Math.max(highest(counts), 1) * (flat ? 2 : 1); // A flat line stands at half height, not like a full pool.
  const label = counts.map(number).join(" → ");
  const points = counts.map((value, i) => `${(i * 48) / (counts.length - 1)},${15 - (14 * value) / top}`).join(" ");
  return svg(
    "svg",
    { class: flat ? "spark flat" : "spark", viewBox: "0 0 48 16", role: "img", "aria-label": label },
    svg("title", {}, label),
    svg("polygon", { points: `0,16 ${points} 48,16` }),
    svg("polyline", { points }),
  );
}

/**
 * A bar of parts side by side.
 * @param {[State, number][]} parts
 * @param {number} full the size that fills the bar
 */
export function meter(parts, full) {
  let start = 0;
  const bars = parts.map(([state, size]) => {
    const width = (100 * size) / (full || 1);
    start += width;
    return svg("rect", { class: state, x: `${start - width}%`, width: `${width}%`, height: "100%" });
  });
  return svg("svg", { class: "shares meter", "aria-hidden": "true" }, bars);
}

/**
 * Says what part some tasks have in the findings.
 * @param {Process} process
 * @param {Stack[]} stacks
 */
export function roleBadges(process, stacks) {
  /** @type {(ids: (string[] | undefined)[], role: string, tint: string) => HTMLElement[]} */
  const badges = (ids, role, tint) =>
    process.findings
      .filter((finding) => ids.some((some) => some?.includes(finding.id)))
      .map(({ id, kind, title }) => el("a", { class: `badge ${tint}`, href: `#finding-${id}`, title }, `${role} ${kind}`));
  return [
    ...badges(
      stacks.map((stack) => stack.cause_of),
      "cause of",
      "critical",
    ),
    ...badges(
      stacks.map((stack) => stack.victim_of),
      "held up by",
      "warning",
    ),
  ];
}
