// Words for the figures that depend on a search, and so cannot come from Go. Each function does what its
// namesake in package words does; both are tested against ../testdata/words.json.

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

/**
 * Rounds as Go prints: a number that lies exactly between two goes to the even one.
 * @param {number} x
 * @param {number} places
 */
function rounded(x, places) {
  const halves = x * 2 ** (places + 1);
  const between = Number.isInteger(halves) && halves % 2 === 1;
  return between ? (2 * Math.round((x * 10 ** places) / 2)) / 10 ** places : Number(x.toFixed(places));
}

/** @param {number} x */
export function decimal(x) {
  if (x >= 10) return number(Math.floor(x + 0.5));
  return String(x >= 0.1 ? rounded(x, 1) : Number(x.toPrecision(1)));
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 48 * 3600) return `${decimal(seconds / 3600 / 24)} days`;
  if (seconds >= 2 * 3600) return `${decimal(seconds / 3600)} h`;
  if (seconds >= 120 || seconds === 60) return `${decimal(seconds / 60)} min`;
  return seconds >= 1 ? `${decimal(seconds)} s` : `${decimal(seconds * 1000)} ms`;
}

/** @param {number} share between 0 and 1 */
export function percent(share) {
  return `${rounded(100 * Math.min(share, 1), 0)}%`;
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** Unlike Math.max, it takes a list of any length. @param {(number | undefined)[]} values */
export function highest(values) {
  let most = 0;
  for (const value of values) most = Math.max(most, value ?? 0);
  return most;
}
