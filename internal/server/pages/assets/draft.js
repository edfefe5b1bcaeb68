// Keeps what was pasted and typed, in this tab alone, so that it survives Back, a reload and signing in.

/**
 * @typedef {object} Draft
 * @property {Record<string, string>} fields by id
 * @property {boolean} sent it has its report, and so comes back only on the page that sent it
 */

const FIELDS_KEY = "taskdump draft";
const PASTES_KEY = "taskdump pastes";

/**
 * @param {string} key
 * @param {Draft | string[] | null} value
 * @returns {boolean} false if the browser has no room, or keeps nothing for this site
 */
function keep(key, value) {
  try {
    sessionStorage.removeItem(key);
    if (value) sessionStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @param {string} key */
function kept(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** @param {Record<string, string>} fields */
export function keepFields(fields) {
  return keep(FIELDS_KEY, { fields, sent: false });
}

/** @type {WeakMap<Blob, Promise<string>>} */
const packedPastes = new WeakMap();

/**
 * Compresses a paste, since the storage holds 5 MB and a dump shrinks to a few hundredths.
 * @param {Blob} paste
 * @returns {Promise<string>} in base64
 */
async function pack(paste) {
  const packed = await new Response(paste.stream().pipeThrough(new CompressionStream("gzip"))).blob();
  const reader = new FileReader();
  reader.readAsDataURL(packed);
  await new Promise((done) => reader.addEventListener("loadend", done));
  return String(reader.result).replace(/^.*,/, "");
}

/** @param {string} text */
function unpack(text) {
  const packed = new Blob([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}

/** @param {Blob[]} pastes */
export async function keepPastes(pastes) {
  for (const paste of pastes) packedPastes.set(paste, packedPastes.get(paste) ?? pack(paste));
  return keep(PASTES_KEY, await Promise.all(pastes.map((paste) => packedPastes.get(paste) ?? "")));
}

/** @returns {{ fields: Record<string, string>, pastes: Promise<Blob[]> } | null} */
export function draftForThisPage() {
  /** @type {Draft | null} */
  const draft = kept(FIELDS_KEY);
  if (!draft || (draft.sent && !history.state?.sentDraft)) return null;
  /** @type {string[]} */
  const pastes = kept(PASTES_KEY) ?? [];
  return { fields: draft.fields, pastes: Promise.all(pastes.map(unpack)) };
}

export function markDraftSent() {
  history.replaceState({ sentDraft: true }, "");
  setSent(true);
}

/** Signing in leads to a new entry in the tab's history, which must show what this one would have. */
export function carryDraftOverSignIn() {
  if (history.state?.sentDraft) setSent(false);
}

/** @param {boolean} sent */
function setSent(sent) {
  const draft = kept(FIELDS_KEY);
  keep(FIELDS_KEY, draft && { ...draft, sent });
}

/** Forgets the draft, and the searches that the pages of reports remember. */
export function forgetAll() {
  try {
    for (const key of Object.keys(sessionStorage)) if (key.startsWith("taskdump ")) sessionStorage.removeItem(key);
  } catch {
    // The browser keeps nothing for this site.
  }
}
