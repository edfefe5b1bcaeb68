// Draws the files that are to be uploaded, each with a way to remove it.

import { isFolder, sizeOf } from "./choice.js";
import { create, find, linkButton, sizeText } from "./dom.js";

/** @import { Choice, Item } from "./choice.js" */
/** @import { Picked } from "./files.js" */

/** A longer list would take seconds to draw. */
const LISTED_FILES = 500;

/** @param {number} count */
function filesText(count) {
  return `${count.toLocaleString("en")} ${count === 1 ? "file" : "files"}`;
}

export class ChosenList {
  /**
   * @param {Choice} choice
   * @param {() => void} changed
   */
  constructor(choice, changed) {
    this.choice = choice;
    this.changed = changed;
  }

  draw() {
    const { choice } = this;
    const rows = [];
    let listed = 0;
    for (const [item, place] of choice.placed()) {
      const shown = sizeOf(item.files) > choice.limit ? [] : item.files.filter(({ copy }) => !copy || listed++ < LISTED_FILES);
      if (isFolder(item)) {
        rows.push(this.row(`${place}/`, item.files, this.itemNote(item), () => choice.remove(item)));
        for (const picked of shown) {
          const row = this.row(picked.path, [picked], this.fileNote(picked), () => choice.removeFile(item, picked));
          row.classList.add("inside");
          rows.push(row);
        }
      } else if (listed <= LISTED_FILES || !item.files[0]?.copy) {
        const note = this.itemNote(item) ?? shown.map((picked) => this.fileNote(picked))[0];
        rows.push(this.row(place, item.files, note, () => choice.remove(item)));
      }
    }
    const files = choice.files();
    const unlisted = listed > LISTED_FILES ? `; ${filesText(listed - LISTED_FILES)} not listed` : "";
    find("#chosen ul", HTMLElement).replaceChildren(...rows);
    find("#chosen [role=status]", HTMLElement).textContent = `${filesText(files.length)}, ${sizeText(sizeOf(files))}${unlisted}`;
    find("#chosen", HTMLElement).hidden = choice.items.length === 0;
  }

  /**
   * @param {string} path
   * @param {Picked[]} files
   * @param {HTMLElement | undefined} note
   * @param {() => void} remove
   */
  row(path, files, note, remove) {
    const button = this.action("Remove", remove);
    button.ariaLabel = `Remove ${path}`;
    const name = create("code", "", path);
    const size = sizeText(sizeOf(files));
    const folder = path.endsWith("/");
    const about = create("span", "muted", folder ? `${filesText(files.length)}, ${size}` : size);
    return create("li", "small", folder ? create("strong", "", name) : name, about, button, note ?? "");
  }

  /**
   * @param {string} text
   * @param {() => void} change
   */
  action(text, change) {
    return linkButton(text, () => {
      const buttons = () => [...document.querySelectorAll("#chosen li button")];
      const place = document.activeElement ? buttons().indexOf(document.activeElement) : -1;
      change();
      this.changed();
      const next = buttons()[place] ?? buttons().at(-1) ?? find("#files", HTMLElement);
      if (next instanceof HTMLElement) next.focus({ preventScroll: true }); // The button that had it is gone.
    });
  }

  /** @param {Item} item */
  itemNote(item) {
    if (sizeOf(item.files) > this.choice.limit) return create("p", "critical", "It is larger than the server takes. Remove it.");
    if (item.refused) return create("p", "warning", "It holds no dump, and will make way for what you add next.");
    if (!item.replaced) return undefined;
    const undo = this.action("Keep both", () => this.choice.keepBoth(item));
    return create("p", "neutral", "It replaces the earlier one of this name, which has changed. ", undo);
  }

  /** @param {Picked} picked */
  fileNote({ copy, reopen }) {
    if (copy) return copy.size > 0 ? undefined : create("p", "warning", "It is empty. Take the dump again, and choose it again.");
    const remedy = reopen
      ? "Check that you may read it, or drop a copy"
      : "If it is being written, drop it here or choose a copy";
    return create("p", "critical", `The browser could not read it. ${remedy}.`);
  }
}
