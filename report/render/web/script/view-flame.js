// The flame graph of the newest snapshot.

import { filtered, taskFilters } from "./controls.js";
import { flameControls, flameGraph } from "./flame.js";
import { count, number, sum } from "./format.js";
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
      const status = matchedTasks(process, match);
      if (samples.length === 0) return { status, content: [noMatch("flame")] };
      // A queue of tasks that never started would squeeze out the few stacks that explain it.
      const framed = samples.filter((sample) => sample.frames.length > 0);
      const drawn = framed.length > 0 ? framed : samples;
      const left = sum(samples.map((sample) => sample.weight)) - sum(drawn.map((sample) => sample.weight));
      return {
        status: left > 0 ? `${status}; ${number(left)} without a stack not drawn` : status,
        content: [flameGraph(process, drawn, (tasks) => count(tasks, "task"))],
      };
    },
  );
}
