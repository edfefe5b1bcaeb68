// Unpacks what html_data.go wrote into the page.

/** @param {string} name */
async function unpack(name) {
  const letters = atob(document.getElementById(`data-${name}`)?.textContent ?? "");
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @type {Promise<PageIndex> | undefined} */
let pageIndex;

export function loadIndex() {
  pageIndex ??= unpack("index");
  return pageIndex;
}

/** Only one is kept: a fleet's could fill the memory. @type {{place: number, process: Promise<Process>} | undefined} */
let lastLoaded;

/** @param {number} place */
export function loadProcess(place) {
  if (lastLoaded?.place !== place) lastLoaded = { place, process: unpackProcess(place) };
  return lastLoaded.process;
}

/**
 * @param {number} place
 * @returns {Promise<Process>}
 */
async function unpackProcess(place) {
  /** @type {ProcessData} */
  const data = await unpack(String(place));
  const index = await loadIndex();
  const entry = index.processes[place];
  const severities = new Map(entry.findings.map(({ id, severity }) => [id, severity]));
  return {
    ...data,
    name: entry.name,
    index,
    findings: index.findings.flatMap((finding) => {
      const severity = severities.get(finding.id);
      severities.delete(finding.id); // A fault may be a hint in other processes, under the same id.
      return severity ? [{ ...finding, severity }] : [];
    }),
    threads: new Map(data.threads?.map((thread) => [thread.task, thread])),
    named: new Map(Object.entries(data.named ?? {})),
    graphs: data.graphs ?? [],
    pins: data.pins ?? [],
    recorded: data.recorded ?? [],
  };
}

/**
 * Returns a function that works something out only once for each process.
 * @template T
 * @param {(process: Process) => T} make
 * @returns {(process: Process) => T}
 */
export function oncePerProcess(make) {
  const made = new WeakMap();
  return (process) => {
    if (!made.has(process)) made.set(process, make(process));
    return made.get(process);
  };
}

/**
 * @param {Process} process
 * @param {number} task
 */
export function taskName({ tasks }, task) {
  const stem = tasks.stems[tasks.stem[task]];
  return tasks.serial[task] < 0 ? stem : stem + tasks.serial[task];
}

/**
 * Whether a frame is shown when library frames are folded.
 * @param {Frame} frame
 * @param {Frame} [site]
 */
export function standsOut(frame, site) {
  return frame.application === true || frame.function === site?.function;
}

/**
 * @param {Process} process
 * @param {Sited} what
 */
export function siteOf(process, { site }) {
  return site === undefined ? undefined : process.frames[site];
}

/** Returns a function's name without its package. @param {Frame} frame */
export function localName(frame) {
  return frame.function.slice(frame.package ?? 0);
}

/**
 * Returns a site as "function:line", or what stands for a missing one.
 * @param {Process} process
 * @param {Sited} what
 */
export function whereOf(process, what) {
  const site = siteOf(process, what);
  return site ? site.function + (site.line > 0 ? `:${site.line}` : "") : (what.where ?? "(no stack)");
}
