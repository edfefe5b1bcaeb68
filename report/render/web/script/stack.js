// One stack, with its library frames folded and its repeats counted.

import { localName, standsOut } from "./data.js";
import { el, paged } from "./dom.js";
import { count, number } from "./format.js";
import { rememberFold } from "./memory.js";
import { functionName, whole } from "./pieces.js";
import { chosen } from "./route.js";

const FRAMES_PAGE = 150;

/** @typedef {{frame: number, times: number}} Repeat */

/**
 * @param {Process} process
 * @param {number[]} frames innermost first
 * @param {Frame | undefined} site
 * @param {Match["found"]} found
 * @param {string} name by which to remember what is unfolded
 */
export function stackTrace(process, frames, site, found, name) {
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
    return el(
      "div",
      { class: isSite ? "site" : !frame.application && "library", title: frame.file },
      found(index) ? el("mark", "", functionName(frame)) : functionName(frame),
      frame.place && [" ", el("span", "muted whole", frame.place)],
      times > 1 && [" ", el("b", "whole", `× ${number(times)}`)],
    );
  };
  /** @type {(repeats: Repeat[], name: string) => HTMLElement} */
  const foldedRun = (repeats, name) => {
    const [inner, outer] = [0, repeats.length - 1].map((i) => whole(localName(process.frames[repeats[i].frame])));
    const details = el("details", "", el("summary", "", `${count(repeats.length, "library frame")}: `, inner, " … ", outer));
    const list = el("div");
    const unfold = () =>
      details.open && !list.parentNode && details.append(list, paged(list, repeats, FRAMES_PAGE, line, `${name} frames`));
    details.addEventListener("toggle", unfold);
    rememberFold(details, name);
    unfold();
    return details;
  };
  const list = el("div");
  /** @param {{repeats: Repeat[]}} run */
  const part = ({ repeats }) => (repeats.length > 1 ? foldedRun(repeats, `${name} from ${repeats[0].frame}`) : line(repeats[0]));
  const more = paged(list, runs, FRAMES_PAGE, part, name);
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
