// What is to be uploaded: files, folders and long pastes, and the paths under which they go.

import { compareFiles, copyAll, loose } from "./files.js";

/** @import { Found, Picked } from "./files.js" */

/**
 * @typedef {object} ItemState
 * @property {number} round from 1; items of one name differ in it, and files that were chosen together share it
 * @property {boolean} [pasted]
 * @property {boolean} [refused] the server found no dump in it
 * @property {Item} [replaced] the earlier item of this name, which had changed on disk
 */
/** @typedef {Found & ItemState} Item */
/** @typedef {{ path: string, content: Blob, inFolder: boolean }} Part */

/** @param {Found} found */
export function isFolder(found) {
  return found.files[0]?.path !== "";
}

/** @param {Picked[]} files */
export function sizeOf(files) {
  return files.reduce((sum, { file, copy }) => sum + (copy ?? file).size, 0);
}

/**
 * @param {string} a
 * @param {string} b
 */
function compareNames(a, b) {
  return a.localeCompare(b, "en", { numeric: true });
}

/**
 * Says what a file or folder is to an earlier one of its name, by the files that both have.
 * @param {Found} earlier
 * @param {Found} later
 */
async function compareFound(earlier, later) {
  const byPath = new Map(earlier.files.map((picked) => [picked.path, picked]));
  const verdicts = new Set();
  for (const picked of later.files) {
    const before = byPath.get(picked.path);
    if (before && !verdicts.has("other")) verdicts.add(await compareFiles(before, picked));
  }
  return /** @type {const} */ (["other", "changed", "same"]).find((verdict) => verdicts.has(verdict)) ?? "other";
}

export class Choice {
  /** @type {Item[]} */
  items = [];

  /** @param {number} limit the most bytes that the server takes */
  constructor(limit) {
    this.limit = limit;
  }

  /**
   * Reads files at once, before they can change. Those past the limit could not be sent anyway.
   * @param {Found[]} found
   */
  read(found) {
    return copyAll(found.flatMap(({ files }) => (sizeOf(files) > this.limit ? [] : files)));
  }

  /**
   * Adds what has been read. It takes the place of what was refused, and of its own earlier state.
   * @param {Found[]} found
   */
  async add(found) {
    this.dropRefused();
    const earlier = [...this.items];
    const fresh = [];
    for (const one of found.toSorted((a, b) => compareNames(a.name, b.name))) {
      one.files.sort((a, b) => compareNames(a.path, b.path));
      if (!(await this.replace(earlier, one))) fresh.push(one);
    }
    this.append(fresh.filter((one) => !isFolder(one)));
    for (const folder of fresh.filter(isFolder)) this.append([folder]);
  }

  /**
   * @param {Item[]} earlier
   * @param {Found} found
   */
  async replace(earlier, found) {
    for (const item of earlier.filter(({ name, pasted }) => name === found.name && !pasted)) {
      const useless = !item.files.some(({ copy }) => copy?.size);
      const verdict = useless ? "same" : await compareFound(item, found);
      const place = this.items.indexOf(item);
      if (verdict !== "other" && place >= 0) {
        this.items[place] = { ...found, round: item.round, ...(verdict === "changed" && { replaced: item }) };
        return true;
      }
    }
    return false;
  }

  /**
   * Puts files that came together into the first round that has none of their names.
   * @param {Found[]} together
   */
  append(together) {
    const byName = Map.groupBy(together, ({ name }) => name);
    const taken = new Set(this.items.filter(({ name }) => byName.has(name)).map(({ round }) => round));
    let namesakes = [...byName.values()];
    for (let round = 1; namesakes.length > 0; round++) {
      if (taken.has(round)) continue;
      this.items = this.items.concat(namesakes.flatMap((list) => list.splice(0, 1)).map((found) => ({ ...found, round })));
      namesakes = namesakes.filter((list) => list.length > 0);
    }
  }

  /** @param {Blob} text */
  addPaste(text) {
    this.dropRefused();
    const names = new Set(this.items.map(({ name }) => name));
    let number = 1;
    while (names.has(`pasted-${number}.txt`)) number++;
    const file = new File([text], `pasted-${number}.txt`);
    this.items.push({ ...loose(file), files: [{ path: "", file, copy: file }], round: 1, pasted: true });
  }

  /**
   * Takes back a replacement: the two were different files after all.
   * @param {Item} item
   */
  keepBoth(item) {
    if (!item.replaced) return;
    this.items[this.items.indexOf(item)] = item.replaced;
    this.append([{ name: item.name, files: item.files }]);
  }

  /**
   * @param {Item} item
   * @param {Picked} picked
   */
  removeFile(item, picked) {
    item.files = item.files.filter((other) => other !== picked);
    if (item.files.length === 0) this.remove(item);
  }

  /** @param {Item} item */
  remove(item) {
    this.items = this.items.filter((other) => other !== item);
  }

  dropRefused() {
    this.items = this.items.filter(({ refused }) => !refused);
  }

  /**
   * Returns each item with its path. Folders are what tells processes apart, so files of one name get made-up ones.
   * @returns {[Item, string][]}
   */
  placed() {
    const rounds = [...new Set(this.items.filter((item) => !isFolder(item)).map(({ round }) => round))].sort((a, b) => a - b);
    return this.items.map((item) => {
      if (isFolder(item)) return [item, item.round > 1 ? `${item.name} (${item.round})` : item.name];
      return [item, rounds.length > 1 ? `folder-${rounds.indexOf(item.round) + 1}/${item.name}` : item.name];
    });
  }

  /** @returns {Part[]} */
  parts() {
    return this.placed().flatMap(([item, place]) =>
      item.files.flatMap(({ path, copy }) =>
        copy ? [{ path: path ? `${place}/${path}` : place, content: copy, inFolder: path !== "" }] : [],
      ),
    );
  }

  files() {
    return this.items.flatMap(({ files }) => files);
  }
}
