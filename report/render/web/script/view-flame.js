// The flame graph of the newest snapshot.

import { filtered, taskFilters } from "./controls.js";
import { flameControls, flameGraph } from "./flame.js";
import { count } from "./format.js";
import { matchTasks } from "./match.js";
import { matchedTasks, noMatch, noSnapshot } from "./view-tasks.js";

/** @param {Process} process */
export function flameView(process) {
  if (process.groups.length === 0) return [noSnapshot(process)];
  return filtered(
    (redraw) => [...taskFilters(process, redraw), ...flameControls(redraw)],
    () => {
      const match = matchTasks(process);
      const samples = process.stacks
        .map(({ frames, group }, i) => {
          const { state, site, where } = process.groups[group];
          return { frames, weight: match.counts[i], state, site, label: where };
        })
        .filter((sample) => sample.weight > 0);
      const content = samples.length > 0 ? flameGraph(process, samples, (tasks) => count(tasks, "task")) : noMatch("flame");
      return { status: matchedTasks(process, match), content: [content] };
    },
  );
}
