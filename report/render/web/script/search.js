// Reads a search: every word or "quoted phrase" must be found, and none that begins with a minus.

const MAX_TERMS = 30; // Each has one bit of a mask.

/** @param {string} text */
function literally(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/**
 * Turns what was pasted from a dump or a finding into the words of a search. Phrases stay as they are.
 * @param {string} text
 * @param {PageIndex} index
 */
function rewritten(text, { rewrites, runtime_states }) {
  /** @type {string[]} */
  const phrases = [];
  /** @param {string} some */
  const hidePhrases = (some) =>
    some.replace(/"(?!\0)[^"]+"|"\0\d+"/g, (phrase) => (phrase[1] === "\0" ? phrase : `"\0${phrases.push(phrase) - 1}"`));
  let plain = hidePhrases(text);
  for (const { pattern, replacement } of rewrites) {
    plain = plain.replace(new RegExp(pattern, "g"), replacement.replace(/\$\{(\d)\}/g, "$$0$1"));
  }
  // "chan send" is one state and not two words, and WAITING is not the page's own "waiting".
  const states = runtime_states.filter((state) => !/^[a-z]+$/.test(state)).sort((a, b) => b.length - a.length);
  for (const state of states) {
    const alone = new RegExp(`(^|\\s)(-?)(${literally(state)})(?=\\s|$)`, state.includes(" ") ? "gi" : "g");
    plain = hidePhrases(plain).replace(alone, '$1$2state:"$3"');
  }
  return plain.replace(/"\0(\d+)"/g, (_, i) => phrases[i] ?? "");
}

/**
 * A number is found only whole, and so is the name before a line's number: a.go:24 is neither a.go:245 nor data.go:24.
 * @param {string} word
 */
function wordTest(word) {
  const before = /^\d/.test(word) ? "(?<!\\d)" : /^\w.*:\d+$/.test(word) ? "(?<!\\w)" : "";
  const pattern = new RegExp(before + literally(word) + (/\d$/.test(word) ? "(?!\\d)" : ""), "i");
  return (/** @type {string} */ place) => pattern.test(place);
}

/**
 * @param {string} text
 * @param {PageIndex} [index] without it, the text is taken for plain words
 */
export function parseSearch(text, index) {
  const words = (index ? rewritten(text, index) : text).matchAll(
    /(-(?=\S))?((?:(id|parent|state|creator):)?(?:"([^"]+)"?|(\S+)))/g,
  );
  /** @type {Term[]} */
  const terms = [...words].slice(0, MAX_TERMS).map(([, minus, text, named, phrase, bare]) => {
    const word = phrase ?? bare;
    const unnamed = /^\d+$/.test(word) ? "number" : /^#\d+$/.test(word) ? "hash" : "any";
    const isState = index?.runtime_states.some((state) => state === phrase && state.includes(" "));
    const field = /** @type {Term["field"]} */ (named ?? (isState ? "state" : unnamed));
    return { text, field, word, without: Boolean(minus), isIn: wordTest(word) };
  });
  /** The words may be found in different places, so each place gives a mask of those that it has. @param {(term: Term) => boolean} has */
  const maskBy = (has) => {
    let mask = 0;
    for (let i = 0; i < terms.length; i++) if (has(terms[i])) mask |= 1 << i;
    return mask;
  };
  return { terms, maskBy, wanted: maskBy((term) => !term.without) };
}
