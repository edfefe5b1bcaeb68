// Small things that several views show.

import { localName, siteOf, whereOf } from "./data.js";
import { el, svg } from "./dom.js";
import { highest, number, sum } from "./format.js";

/** @param {State} state */
export function stateLabel(state) {
  return el("span", `dot ${state}`, state);
}

/** Lets a name break after a dot, a slash or an at sign, and before a dollar. @param {string} name */
function breakable(name) {
  return name.split(/(?<=[./@])(?![./])|(?<!\$)(?=\$)/).flatMap((piece, i) => (i > 0 ? [el("wbr"), piece] : [piece]));
}

/** A name that breaks only if it is longer than a line. @param {string} name */
export function whole(name) {
  return el("span", "whole", breakable(name));
}

/** Keeps each name in some words whole. @param {string} text */
export function prose(text) {
  return text.split(/("[^"]+"|\S*\w[.$/-]\w\S*)/).map((part, i) => (i % 2 ? whole(part) : part));
}

/**
 * A function's name, whose package may break or be left out.
 * @param {Frame} frame
 * @param {string} [suffix]
 */
export function functionName(frame, suffix = "") {
  return [el("span", "package", breakable(frame.function.slice(0, frame.package ?? 0))), whole(localName(frame) + suffix)];
}

/**
 * A site, with its package dimmed.
 * @param {Process} process
 * @param {Sited} what
 */
export function siteName(process, what) {
  const [site, where] = [siteOf(process, what), whereOf(process, what)];
  return el("code", { class: "where", title: where }, site ? functionName(site, where.slice(site.function.length)) : where);
}

/** @param {number[]} [counts] */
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
 * Returns the words and the colour for the part that tasks have in a finding. A hint blames nobody.
 * @param {Finding} finding
 * @param {"cause" | "victim"} role
 */
export function roleIn({ kind, severity }, role) {
  if (role === "victim") return { text: severity === "info" ? "behind a hint" : `blocked by ${kind}`, tint: "neutral" };
  return { text: severity === "info" ? `hint of ${kind}` : `cause of ${kind}`, tint: severity };
}

/**
 * Says what part some tasks have in the findings, and how many have it if not all.
 * @param {Process} process
 * @param {number[]} stacks
 * @param {(stack: number) => number} size how many of a stack's tasks are meant
 */
export function roleBadges(process, stacks, size) {
  const all = sum(stacks.map(size));
  const involved = stacks.filter((stack) => process.stacks[stack].cause_of ?? process.stacks[stack].victim_of);
  return /** @type {const} */ (["cause", "victim"]).flatMap((role) =>
    process.findings.flatMap((finding) => {
      const some = sum(involved.filter((stack) => process.stacks[stack][`${role}_of`]?.includes(finding.id)).map(size));
      return some > 0 ? [findingBadge(finding, role, some < all ? `${number(some)} of ${number(all)}: ` : "")] : [];
    }),
  );
}

/**
 * @param {Finding} finding
 * @param {"cause" | "victim"} role
 * @param {string} [prefix]
 */
export function findingBadge(finding, role, prefix = "") {
  const { text, tint } = roleIn(finding, role);
  return el("a", { class: `badge ${tint}`, href: `#finding-${finding.id}`, title: finding.title }, prefix + text);
}
