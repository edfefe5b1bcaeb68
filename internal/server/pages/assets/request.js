// The requests that the page makes, and what their failures mean.

import { addressOf } from "./dom.js";

/** @import { Part } from "./choice.js" */
/** @typedef {{ status: number, body: { id?: string, error?: string } | null }} Answer The status is 0 if none came. */

/** @returns {string} 128 random bits. crypto.randomUUID is missing where the page is not secure. */
export function randomKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * Encodes a form. FormData could not say which files were found in a folder, and the names of processes depend on that.
 * @param {FormData} tags
 * @param {Part[]} parts
 */
export function multipart(tags, parts) {
  const boundary = randomKey();
  /** @type {(about: string, content: BlobPart) => BlobPart[]} */
  const section = (about, content) => [`--${boundary}\r\nContent-Disposition: form-data; ${about}\r\n\r\n`, content, "\r\n"];
  const sections = [...tags].map(([name, value]) => section(`name="${name}"`, value));
  for (const { path, content, inFolder } of parts) {
    const name = path.replace(/["\\]/g, "\\$&").replace(/\p{Cc}/gu, " ");
    sections.push(section(`name="file"; filename="${name}"; found=${inFolder}`, content));
  }
  return new Blob([...sections.flat(), `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

/**
 * @param {Blob} body
 * @param {string} key
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} sent
 * @returns {Promise<Answer>}
 */
export function postUpload(body, key, signal, sent) {
  const request = new XMLHttpRequest(); // Unlike fetch, it tells how much has been sent.
  request.open("POST", addressOf("api/v1/reports"));
  request.responseType = "json";
  request.setRequestHeader("Idempotency-Key", key);
  request.upload.addEventListener("progress", ({ loaded }) => sent(loaded));
  request.upload.addEventListener("load", () => sent(body.size));
  signal.addEventListener("abort", () => request.abort());
  return new Promise((answered) => {
    request.addEventListener("loadend", () => answered({ status: request.status, body: request.response }));
    request.send(body);
  });
}

/** How long a small request may take. */
const PATIENCE_MS = 30_000;

/**
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<Answer & { done: boolean }>}
 */
async function ask(path, options) {
  const response = await fetch(addressOf(path), { ...options, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  const done = response?.status === 204 || response?.type === "opaqueredirect";
  return { done, status: response?.status ?? 0, body: (await response?.json().catch(() => null)) ?? null };
}

/** @param {string} key */
export function cancelUpload(key) {
  return ask(`api/v1/uploads/${key}`, { method: "DELETE", keepalive: true });
}

/** @param {string} token */
export function postToken(token) {
  return ask("signin", { method: "POST", body: new URLSearchParams({ token }), redirect: "manual" });
}

/**
 * Says why a request failed, and what to do. An answer without an error in it is a proxy's.
 * @param {Answer} answer
 */
export function failureText({ status, body }) {
  if (body?.error) return `${body.error.charAt(0).toUpperCase()}${body.error.slice(1)}.`;
  if (status === 0) return "The connection to the server failed. Check your network, and try again: that makes no second report.";
  if (status === 413)
    return "A proxy before the server refused this size. Compress the files, use taskdump upload, or have its limit raised.";
  if (status >= 500)
    return `A proxy could not get the server's answer (${status}). Try again shortly: that makes no second report.`;
  return `A proxy answered in place of the server (${status}). Open this page in another tab to sign in to it, and try again.`;
}
