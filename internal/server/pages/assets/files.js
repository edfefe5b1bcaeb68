// Finds the files that were chosen or dropped, and copies them. Chromium will not read a file that has
// changed since it was chosen, and Firefox would send the new content under the old length.

/**
 * @typedef {object} Picked A file on the user's disk.
 * @property {string} path within its folder; empty for a file that was chosen itself
 * @property {File} file as the browser last saw it
 * @property {() => Promise<File>} [reopen] only a dropped file can be looked at again
 * @property {Blob} [copy] missing until it has been read, and if that failed
 */

/** @typedef {{ name: string, files: Picked[] }} Found A file, or a folder with all that is under it. */

/** A busy log is read between two writes, which takes a few tries. */
const READ_ATTEMPTS = 50;
const READS_AT_ONCE = 8;
const COMPARED_BYTES = 1 << 20;

/**
 * @param {HTMLInputElement} input for files or for a folder
 * @returns {Found[]}
 */
export function foundInPicker(input) {
  const files = [...(input.files ?? [])];
  if (!input.webkitdirectory) return files.map(loose);
  return [...Map.groupBy(files, (file) => file.webkitRelativePath.split("/")[0] ?? "")].map(([name, inside]) => ({
    name,
    files: inside.map((file) => ({ path: file.webkitRelativePath.slice(name.length + 1), file })),
  }));
}

/**
 * @param {File} file
 * @returns {Found}
 */
export function loose(file) {
  return { name: file.name, files: [{ path: "", file }] };
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Found[]>}
 */
export async function foundInTransfer(transfer) {
  const all = [...transfer.items].map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return [{ name: entry.name, files: await filesUnder(entry, "") }];
    return file ? [{ name: file.name, files: [{ path: "", file, ...(entry && { reopen: () => fileOf(entry) }) }] }] : [];
  });
  return (await Promise.all(all)).flat();
}

/**
 * Chromium calls the second dropped file of a name "NAME (1)", which would pass for a later dump of the same process.
 * @param {DataTransfer} transfer
 */
export function mayBeRenamed({ files, items }) {
  return [...files].some(({ name }) => / \(1\)/.test(name)) && ![...items].some((item) => item.webkitGetAsEntry()?.isDirectory);
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File>}
 */
function fileOf(entry) {
  return new Promise((got, failed) => /** @type {FileSystemFileEntry} */ (entry).file(got, failed));
}

/**
 * @param {FileSystemEntry} entry
 * @param {string} path
 * @returns {Promise<Picked[]>}
 */
async function filesUnder(entry, path) {
  if (entry.isFile) return [{ path, file: await fileOf(entry), reopen: () => fileOf(entry) }];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Picked[][]} */
  const lists = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((got, failed) => reader.readEntries(got, failed));
    if (batch.length === 0) return lists.flat();
    lists.push(...(await Promise.all(batch.map((child) => filesUnder(child, path ? `${path}/${child.name}` : child.name)))));
  }
}

/**
 * @param {Blob} blob
 * @returns {Promise<Blob | undefined>} nothing if it cannot be read
 */
function readWhole(blob) {
  return new Response(blob.stream()).blob().catch(() => undefined);
}

/** @param {Picked} picked */
async function copyOne(picked) {
  for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
    const copy = (await readWhole(picked.file)) ?? ((await readWhole(picked.file.slice(0, 1)))?.size ? picked.file : undefined);
    if (copy) {
      picked.copy = copy; // It is the file itself if that can be read, but the browser has no room for a copy.
      return;
    }
    const reopened = await picked.reopen?.().catch(() => undefined);
    if (!reopened) return;
    picked.file = reopened;
  }
}

/**
 * Copies the newest first, since those may still be growing.
 * @param {Picked[]} files
 */
export async function copyAll(files) {
  const queue = files.toSorted((a, b) => b.file.lastModified - a.file.lastModified).values();
  const work = async () => {
    for (const picked of queue) await copyOne(picked);
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, work));
}

/**
 * @param {Blob | undefined} a
 * @param {Blob | undefined} b
 */
async function looksEqual(a, b) {
  if (!a || a.size !== b?.size) return false;
  const [one, other] = await Promise.all(
    [a, b].map((blob) =>
      blob
        .slice(0, COMPARED_BYTES)
        .text()
        .catch(() => null),
    ),
  );
  return one !== null && one === other;
}

/**
 * Says whether two files of one name are one file. A browser does not tell where a file lies, so an
 * earlier one that has changed on disk is taken for the later one.
 * @param {Picked} earlier
 * @param {Picked} later
 * @returns {Promise<"same" | "changed" | "other">}
 */
export async function compareFiles(earlier, later) {
  if (earlier.file.lastModified === later.file.lastModified && (await looksEqual(earlier.copy, later.copy))) return "same";
  return (await looksEqual(earlier.copy, await readWhole(earlier.file))) ? "other" : "changed";
}
