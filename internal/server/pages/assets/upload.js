// The upload form: it takes files and pastes, sends them, and says how that went.

import { Choice, sizeOf } from "./choice.js";
import { ChosenList } from "./chosen-list.js";
import { addressOf, find, sizeText } from "./dom.js";
import { draftForThisPage, keepFields, keepPastes, markDraftSent } from "./draft.js";
import { foundInPicker, foundInTransfer, mayBeRenamed } from "./files.js";
import { cancelUpload, failureText, multipart, postToken, postUpload, randomKey } from "./request.js";

/** @import { Found } from "./files.js" */
/** @import { Answer } from "./request.js" */

/** A text area would take seconds to lay out a longer paste. */
const EDITABLE_PASTE = 200_000;

export class Uploader {
  form = find("#upload", HTMLFormElement);
  text = find("#text", HTMLTextAreaElement);
  button = find("#send", HTMLButtonElement);
  cancelButton = find("#sending button", HTMLButtonElement);
  fields = [this.text, ...this.form.querySelectorAll("input")].filter(({ type }) => type !== "file");
  choice = new Choice(Number(this.form.dataset.limit));
  list = new ChosenList(this.choice, () => this.changed());
  /** Files are read and pastes are kept in the order in which they came, and sending waits for that. */
  pending = Promise.resolve();
  /** @type {AbortController | null} */
  sending = null;
  /** It lasts until the form changes, so that sending again makes no second report. */
  key = "";

  start() {
    for (const picker of [find("#files", HTMLInputElement), find("#folder", HTMLInputElement)]) {
      picker.addEventListener("change", () => {
        this.take(Promise.resolve(foundInPicker(picker)));
        picker.value = "";
      });
    }
    find("#drop", HTMLElement).addEventListener("click", ({ target }) => {
      if (target instanceof Element && !target.closest("label")) find("#files", HTMLElement).click();
    });
    find("#chosen > p button", HTMLButtonElement).addEventListener("click", () => {
      this.choice.items = [];
      this.changed();
    });
    this.text.addEventListener("input", () => this.choice.dropRefused());
    for (const field of this.fields) field.addEventListener("input", () => this.changed());
    this.cancelButton.addEventListener("click", () => this.sending?.abort());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.send();
    });
    document.querySelector("#signin-again")?.addEventListener("submit", (event) => {
      event.preventDefault();
      this.signInAgain();
    });
    document.addEventListener("paste", (event) => this.paste(event));
    for (const type of /** @type {const} */ (["dragenter", "dragover", "dragleave", "drop"])) {
      document.addEventListener(type, (event) => this.drag(event));
    }
    document.addEventListener("pointermove", () => this.form.classList.remove("dragging")); // A drag can end without an event.
    this.restore();
  }

  /** @param {() => Promise<void>} step */
  enqueue(step) {
    this.pending = this.pending.then(step).catch(() => {
      this.tell("#failure", "The browser could not read that. Check that you may read it, or choose a copy or an archive of it.");
    });
  }

  restore() {
    const draft = draftForThisPage();
    if (!draft) return;
    for (const field of this.fields) field.value = draft.fields[field.id] ?? "";
    this.enqueue(async () => {
      for (const paste of await draft.pastes) this.choice.addPaste(paste);
      this.list.draw();
    });
  }

  changed() {
    this.key = "";
    this.list.draw();
    this.tell("#failure", "");
    this.keepDraft();
  }

  keepDraft() {
    const fieldsKept = keepFields(Object.fromEntries(this.fields.map(({ id, value }) => [id, value])));
    this.enqueue(async () => {
      const pastes = this.choice.items.flatMap(({ pasted, files }) => (pasted ? files.map(({ file }) => file) : []));
      if (!((await keepPastes(pastes)) && fieldsKept) && (pastes.length > 0 || this.text.value)) {
        this.tell("#outcome", "The browser cannot keep this paste if you leave the page. Analyse it first.");
      }
    });
  }

  /** @param {DragEvent} event */
  drag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // Meanwhile the file picker covers the page. It knows the true names of what is dropped on it.
    this.form.classList.toggle("dragging", event.type === "dragleave" ? event.relatedTarget !== null : event.type !== "drop");
    const onPicker = event.target === find("#files", HTMLInputElement);
    if (onPicker && (event.type !== "drop" || mayBeRenamed(event.dataTransfer))) return;
    event.preventDefault();
    if (event.type === "drop") this.take(foundInTransfer(event.dataTransfer));
  }

  /** @param {ClipboardEvent} event */
  paste(event) {
    if (!event.clipboardData || (event.target instanceof HTMLInputElement && event.target.type !== "file")) return;
    const text = event.clipboardData.getData("text/plain");
    if (event.clipboardData.files.length > 0) {
      this.take(foundInTransfer(event.clipboardData));
    } else if (text && (event.target !== this.text || text.length > EDITABLE_PASTE)) {
      this.choice.addPaste(new Blob([text]));
      this.changed();
      this.button.focus();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {Promise<Found[]>} finding */
  take(finding) {
    const reading = finding.then(async (found) => {
      await this.choice.read(found);
      return found.filter(({ files }) => files.length > 0);
    });
    this.tell("#outcome", "Reading…");
    this.enqueue(async () => {
      const found = await reading;
      await this.choice.add(found);
      this.changed();
      if (found.length === 0) this.tell("#failure", "There are no files in that. Choose the folder that holds the dumps.");
    });
    this.button.focus();
  }

  /**
   * Shows one notice in place of any other.
   * @param {"#failure" | "#outcome"} which
   * @param {string} message
   */
  tell(which, message) {
    for (const selector of ["#failure", "#outcome"]) {
      const notice = find(selector, HTMLElement);
      notice.textContent = selector === which ? message : "";
      notice.hidden = notice.textContent === "";
    }
    if (message && which === "#failure") find(which, HTMLElement).scrollIntoView({ block: "nearest" });
  }

  async send() {
    if (this.sending) return;
    const { signal } = this.busy(new AbortController());
    this.tell("#failure", "");
    this.progress("Reading…");
    await this.pending;
    const body = signal.aborted ? null : this.body();
    if (body) {
      this.key ||= randomKey();
      const [key, sentItems] = [this.key, [...this.choice.items]];
      this.progress("Sending…", 0);
      const answer = await postUpload(body, key, signal, (bytes) => {
        if (bytes < body.size) this.progress(`Sent ${sizeText(bytes)} of ${sizeText(body.size)}`, bytes / body.size);
        else this.progress("Analysing…");
      });
      if (signal.aborted) await this.cancel(key);
      else if (answer.status === 201 && answer.body?.id) await this.openReport(answer.body.id);
      else this.refused(answer, sentItems);
    }
    this.busy(null);
  }

  /** Returns what is to be sent, or says why there is nothing. */
  body() {
    const parts = this.choice.parts();
    if (this.text.value.trim()) parts.push({ path: "pasted.txt", content: new Blob([this.text.value]), inFolder: false });
    const body = multipart(new FormData(this.form), parts);
    const files = this.choice.files();
    const unread = files.find(({ copy }) => !copy);
    if (Math.max(body.size, sizeOf(files)) > this.choice.limit) {
      this.tell(
        "#failure",
        `This is more than the server's limit of ${sizeText(this.choice.limit)}: ${this.form.dataset.tooLarge}.`,
      );
    } else if (unread) {
      this.tell("#failure", `The browser could not read ${unread.file.name}. Remove it, or add it again.`);
    } else if (parts.length === 0) {
      this.tell("#failure", "Drop, choose or paste a dump first.");
      find("#how", HTMLDetailsElement).open = true;
    } else {
      return body;
    }
    return null;
  }

  /** @param {string} id */
  async openReport(id) {
    this.key = "";
    this.cancelButton.hidden = true;
    await this.pending;
    markDraftSent();
    location.assign(addressOf(`r/${id}`));
  }

  /**
   * Asks the server too, since it may have had the whole upload by now.
   * @param {string} key
   */
  async cancel(key) {
    this.key = "";
    this.cancelButton.hidden = true;
    this.progress("Cancelling…");
    if ((await cancelUpload(key)).done) {
      this.tell("#outcome", "Cancelled. Nothing was stored.");
    } else {
      this.tell(
        "#failure",
        "The server did not confirm, so it may have been too late to cancel. Reload, and delete the report if it is listed.",
      );
    }
  }

  /**
   * @param {Answer} answer
   * @param {Choice["items"]} sentItems
   */
  refused(answer, sentItems) {
    const signIn = document.querySelector("#signin-again");
    this.tell("#failure", failureText(answer));
    if (answer.status === 422) {
      for (const item of sentItems) item.refused = true;
      this.list.draw();
      find("#how", HTMLDetailsElement).open = true;
    } else if (answer.status === 409) {
      this.key = "";
      this.tell("#failure", "The files have changed since the last try. Press Analyse again.");
    } else if (answer.body?.error && [401, 403].includes(answer.status) && signIn instanceof HTMLElement) {
      if (answer.status === 401) this.tell("#failure", "You are no longer signed in. Sign in here, and the upload goes on.");
      signIn.hidden = false;
      find("#signin-again input", HTMLInputElement).focus();
    }
  }

  async signInAgain() {
    const form = find("#signin-again", HTMLFormElement);
    const answer = await postToken(find("#signin-again input", HTMLInputElement).value);
    form.reset();
    form.hidden = answer.done;
    if (answer.done) await this.send();
    else this.tell("#failure", failureText(answer));
  }

  /**
   * @template {AbortController | null} T
   * @param {T} sending
   */
  busy(sending) {
    this.sending = sending;
    this.button.disabled = sending !== null;
    this.cancelButton.hidden = false;
    find("#sending", HTMLElement).hidden = sending === null;
    return sending;
  }

  /**
   * @param {string} text
   * @param {number} [share] Without it, the bar only shows that work goes on.
   */
  progress(text, share) {
    const bar = find("#sending progress", HTMLProgressElement);
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
    find("#sending span", HTMLElement).textContent = text;
  }
}
