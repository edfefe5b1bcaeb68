// Words for the figures that are worked out in the browser.

/** The states, those that matter most first. @type {State[]} */
export const STATES = ["blocked", "runnable", "running", "waiting", "unknown"];

const ENGLISH = new Intl.NumberFormat("en");

/** @param {number} n */
export function number(n) {
  return ENGLISH.format(n);
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${number(n)} ${noun}${n === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/** @param {number} x */
export function decimal(x) {
  return number(x >= 10 ? Math.round(x) : Number(x.toPrecision(2)));
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 48 * 3600) return `${decimal(seconds / 86400)} days`;
  if (seconds >= 2 * 3600) return `${decimal(seconds / 3600)} h`;
  if (seconds >= 120 || seconds === 60) return `${decimal(seconds / 60)} min`;
  if (seconds >= 1 || seconds === 0) return `${decimal(seconds)} s`;
  return seconds >= 1e-3 ? `${decimal(seconds * 1e3)} ms` : `${decimal(seconds * 1e6)} µs`;
}

/** @param {number} share between 0 and 1 */
export function percent(share) {
  return share < 0.001 ? "<0.1%" : `${decimal(100 * share)}%`;
}

/**
 * @param {number} milliseconds since the epoch
 * @param {boolean} [fine] with tenths of a second
 */
export function clock(milliseconds, fine) {
  return new Date(milliseconds).toISOString().slice(11, fine ? 21 : 19);
}

/**
 * Leaves out a Go function's import path, or a JVM method's package.
 * @param {Process} process
 * @param {string} name
 */
export function shortName(process, name) {
  return name.replace(process.runtime.startsWith("Go") ? /^[^([ ]*\// : /^(?:[a-z_][\w-]*\.)+(?=[^.]+\.)/, "");
}

/** @param {Frame} frame */
export function fileAndLine(frame) {
  const file = frame.file.slice(frame.file.lastIndexOf("/") + 1);
  if (frame.line <= 0) return file;
  return file ? `${file}:${frame.line}` : `line ${frame.line}`;
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** Unlike Math.max, it takes a list of any length. @param {number[]} values */
export function highest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}
