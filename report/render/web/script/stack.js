// One stack, with its library frames folded and its repeats counted.

import { standsOut } from "./data.js";
import { el, paged } from "./dom.js";
import { count, fileAndLine, number, shortName } from "./format.js";
import { chosen } from "./route.js";

const FRAMES_PAGE = 150;

/** @typedef {{frame: number, times: number}} Repeat */

/**
 * @param {Process} process
 * @param {number[]} frames innermost first
 * @param {Frame | null} site
 * @param {Match["found"]} found
 */
export function stackTrace(process, frames, site, found) {
  const fold = chosen("frames") !== "all";
  /** @type {{folded: boolean, repeats: Repeat[]}[]} */
  const runs = [];
  for (const repeat of repeatsOf(frames)) {
    const folded = fold && !standsOut(process.frames[repeat.frame], site) && !found(repeat.frame);
    const last = runs.at(-1);
    if (folded && last?.folded) last.repeats.push(repeat);
    else runs.push({ folded, repeats: [repeat] });
  }

  /** @param {Repeat} repeat */
  const line = ({ frame: index, times }) => {
    const frame = process.frames[index];
    const isSite = frame.function === site?.function && frame.line === site.line;
    const place = fileAndLine(frame);
    return el(
      "div",
      { class: isSite ? "site" : !frame.application && "library", title: frame.file },
      found(index) ? el("mark", "", frame.function) : frame.function,
      place && el("span", "muted", ` (${place})`),
      times > 1 && el("b", "", ` × ${number(times)}`),
    );
  };
  /** @param {Repeat[]} repeats */
  const foldedRun = (repeats) => {
    const [inner, outer] = [0, repeats.length - 1].map((i) => shortName(process, process.frames[repeats[i].frame].function));
    const details = el("details", "", el("summary", "", `${count(repeats.length, "library frame")}: ${inner} … ${outer}`));
    const list = el("div");
    details.addEventListener("toggle", () => details.append(list, paged(list, repeats, FRAMES_PAGE, line)), { once: true });
    return details;
  };
  const list = el("div");
  const more = paged(list, runs, FRAMES_PAGE, ({ repeats }) => (repeats.length > 1 ? foldedRun(repeats) : line(repeats[0])));
  return el("div", "frames", list, more);
}

/** @param {number[]} frames */
function repeatsOf(frames) {
  /** @type {Repeat[]} */
  const repeats = [];
  for (const frame of frames) {
    const last = repeats.at(-1);
    if (last?.frame === frame) last.times++;
    else repeats.push({ frame, times: 1 });
  }
  return repeats;
}
