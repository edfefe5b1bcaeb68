// The script of the server's own pages: uploading, deleting and signing in.

/** @typedef {{ name: string, content: Blob }} Chosen */

const reports = `${document.body.dataset.root}api/v1/reports`;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
function find(selector, kind) {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) {
    throw new Error(`the page has no ${selector}`);
  }
  return element;
}

/** @param {number} bytes */
function sizeText(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 3);
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/**
 * Lists the files under a dropped file or folder, with the paths that tell processes apart.
 * @param {FileSystemEntry} entry
 * @returns {Promise<Chosen[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const content = await new Promise((got, failed) => /** @type {FileSystemFileEntry} */ (entry).file(got, failed));
    return [{ name: entry.fullPath.slice(1), content }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Chosen[]} */
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((got, failed) => reader.readEntries(got, failed));
    if (batch.length === 0) {
      return files;
    }
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Chosen[]>}
 */
async function filesIn(transfer) {
  const lists = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    const content = item.getAsFile();
    return entry?.isDirectory ? filesUnder(entry) : content ? [{ name: content.name, content }] : [];
  });
  return (await Promise.all(lists)).flat();
}

/**
 * @param {number} status
 * @param {{ error?: string } | null} answer
 */
function failureText(status, answer) {
  if (status === 401) {
    return "You are no longer signed in. Reload the page to sign in again.";
  }
  const cause =
    answer?.error ?? (status ? `the server answered ${status}` : "the connection failed, or a file could not be read");
  return `${cause.charAt(0).toUpperCase()}${cause.slice(1)}.`;
}

class Uploader {
  form = find("#upload", HTMLFormElement);
  text = find("#text", HTMLTextAreaElement);
  button = find("#send", HTMLButtonElement);
  /** @type {Chosen[]} */
  chosen = [];
  /** @type {XMLHttpRequest | null} */
  request = null;
  /** It lasts until the form changes, so that sending again makes no second report. */
  key = "";

  listen() {
    const picker = find("#files", HTMLInputElement);
    picker.addEventListener("change", () => {
      this.add([...(picker.files ?? [])].map((content) => ({ name: content.name, content })));
      picker.value = "";
    });
    find("#chosen button", HTMLButtonElement).addEventListener("click", () => this.choose([]));
    find("#sending button", HTMLButtonElement).addEventListener("click", () => this.request?.abort());
    this.form.addEventListener("input", () => {
      this.key = "";
    });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.send();
    });
    document.addEventListener("paste", (event) => this.paste(event));
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      document.addEventListener(type, (event) => this.drag(event));
    }
  }

  /** @param {DragEvent} event */
  drag(event) {
    if (!event.dataTransfer?.types.includes("Files")) {
      return;
    }
    event.preventDefault();
    this.form.classList.toggle("dragging", event.type === "dragover");
    if (event.type === "drop") {
      this.take(event.dataTransfer);
    }
  }

  /** @param {ClipboardEvent} event */
  paste(event) {
    if (!event.clipboardData || (event.target instanceof HTMLInputElement && event.target.type !== "file")) {
      return;
    }
    const text = event.clipboardData.getData("text/plain");
    if (event.clipboardData.files.length > 0) {
      this.take(event.clipboardData);
    } else if (text && (event.target !== this.text || text.length > 200_000)) {
      // A text area would take seconds to lay out a large dump.
      this.add([{ name: `pasted-${this.chosen.length + 1}.txt`, content: new Blob([text]) }]);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {DataTransfer} transfer */
  take(transfer) {
    filesIn(transfer).then(
      (files) => this.add(files),
      () => this.fail("The browser could not read those files."),
    );
  }

  /** @param {Chosen[]} files */
  add(files) {
    files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    this.choose([...this.chosen, ...files]);
    this.button.focus();
  }

  /** @param {Chosen[]} files */
  choose(files) {
    this.chosen = files;
    this.key = "";
    const shown = 4;
    const names = files.slice(0, shown).map((file) => file.name);
    const more = files.length > shown ? ` and ${files.length - shown} more` : "";
    find("#chosen span", HTMLElement).textContent = `${names.join(", ")}${more} (${sizeText(this.size())})`;
    find("#chosen", HTMLElement).hidden = files.length === 0;
    this.fail("");
  }

  size() {
    return this.chosen.reduce((sum, file) => sum + file.content.size, 0);
  }

  /** @param {string} message */
  fail(message) {
    const notice = find("#failure", HTMLElement);
    notice.textContent = message;
    notice.hidden = message === "";
  }

  send() {
    const body = new FormData();
    for (const { name, content } of this.chosen) {
      body.append("file", content, name);
    }
    if (this.text.value.trim()) {
      body.append("file", new Blob([this.text.value]), "pasted.txt");
    }
    if (!body.has("file")) {
      this.fail("Drop, choose or paste a dump first.");
    } else if (this.size() > Number(this.form.dataset.limit)) {
      this.fail(`These files are larger than the server's limit of ${this.form.dataset.limitText}.`);
    } else {
      body.append("service", find("#service", HTMLInputElement).value);
      body.append("incident", find("#incident", HTMLInputElement).value);
      this.post(body);
    }
  }

  /** @param {FormData} body */
  post(body) {
    const request = new XMLHttpRequest(); // Unlike fetch, it tells how much has been sent.
    this.key ||= crypto.getRandomValues(new Uint32Array(4)).join("-");
    request.open("POST", reports);
    request.responseType = "json";
    request.setRequestHeader("Idempotency-Key", this.key);
    request.upload.addEventListener("progress", ({ loaded, total }) =>
      this.progress(`Sent ${sizeText(loaded)} of ${sizeText(total)}`, loaded / total),
    );
    request.upload.addEventListener("load", () => this.progress("Analysing…"));
    for (const type of ["load", "error"]) {
      request.addEventListener(type, () => {
        if (request.status === 201) {
          location.assign(`${document.body.dataset.root}r/${request.response.id}`);
        } else {
          this.fail(failureText(request.status, request.response));
        }
      });
    }
    request.addEventListener("loadend", () => this.busy(null));
    this.fail("");
    this.busy(request);
    this.progress("Sending…", 0);
    request.send(body);
  }

  /** @param {XMLHttpRequest | null} request */
  busy(request) {
    this.request = request;
    this.button.disabled = request !== null;
    find("#sending", HTMLElement).hidden = request === null;
  }

  /**
   * @param {string} text
   * @param {number} [share] Without it, the bar only shows that work goes on.
   */
  progress(text, share) {
    const bar = find("#sending progress", HTMLProgressElement);
    if (share === undefined) {
      bar.removeAttribute("value");
    } else {
      bar.value = share;
    }
    find("#sending span", HTMLElement).textContent = text;
  }
}

/** @param {HTMLButtonElement} button */
async function deleteReport(button) {
  const row = button.closest("li");
  const title = row?.querySelector(".report-title")?.textContent;
  if (!confirm(`Delete this report for everyone? Its link will stop working.\n\n${title}`)) {
    return;
  }
  const response = await fetch(`${reports}/${button.dataset.delete}`, { method: "DELETE" }).catch(() => null);
  if (response?.ok || response?.status === 404) {
    location.reload();
  } else {
    alert(failureText(response?.status ?? 0, await response?.json().catch(() => null)));
  }
}

if (document.querySelector("#upload")) {
  new Uploader().listen();
}
for (const button of document.querySelectorAll("button")) {
  if (button.dataset.delete) {
    button.addEventListener("click", () => deleteReport(button));
  }
}
// The redirect after signing in keeps this fragment, which names a view of the report.
document.querySelector("#signin")?.setAttribute("action", `${document.body.dataset.root}signin${location.hash}`);
