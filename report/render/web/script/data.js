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
  const { processes, findings } = await loadIndex();
  const own = new Set(processes[place].findings.map((finding) => finding.id));
  return {
    ...data,
    ...(data.detail ?? withoutDetail(data.groups)),
    detailed: data.detail !== null,
    snapshots: data.snapshots ?? [],
    ids: data.ids ?? [],
    parents: data.parents ?? [],
    findings: findings.filter((finding) => own.has(finding.id)),
  };
}

/**
 * @param {Group[]} groups
 * @returns {Detail}
 */
function withoutDetail(groups) {
  return {
    frames: [],
    stacks: groups.map((group, i) => ({ group: i, tasks: group.tasks, frames: [] })),
    tasks: { stack: [], wait_seconds: [], stem: [], serial: [], stems: [] },
    edges: [],
    recorded: [],
    pins: [],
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
 * @param {Frame | null} site
 */
export function standsOut(frame, site) {
  return frame.application === true || frame.function === site?.function;
}
