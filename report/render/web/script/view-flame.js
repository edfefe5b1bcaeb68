// The flame graph of the newest snapshot.

import { filtered, taskFilters } from "./controls.js";
import { siteOf, whereOf } from "./data.js";
import { el } from "./dom.js";
import { flameControls, flameGraph } from "./flame.js";
import { count, number, sum } from "./format.js";
import { FILTERS, matchTasks } from "./match.js";
import { noSnapshot, noTasks } from "./no-match.js";
import { chosen, currentChoices, linkTo } from "./route.js";
import { matchedTasks } from "./view-tasks.js";

/** @param {Process} process */
export function flameView(process) {
  if (process.groups.length === 0) return [noSnapshot(process)];
  return filtered(
    (redraw) => [...taskFilters(process, redraw), ...flameControls(redraw)],
    () => {
      const match = matchTasks(process, currentChoices());
      const samples = process.stacks
        .map(({ frames, group: place, cause_of: blamed }, id) => {
          const group = process.groups[place];
          const label = frames.length > 0 ? "" : whereOf(process, group);
          return { id, frames, weight: match.counts[id], state: group.state, site: siteOf(process, group), label, blamed };
        })
        .filter((sample) => sample.weight > 0);
      const status = matchedTasks(process, match);
      if (samples.length === 0) return { status, content: [noTasks(process)] };
      // A queue of tasks that never started would squeeze out the few stacks that explain it.
      const framed = samples.filter((sample) => sample.frames.length > 0);
      const drawn = framed.length > 0 ? framed : samples;
      const left = sum(samples.map((sample) => sample.weight)) - sum(drawn.map((sample) => sample.weight));
      return {
        status: left > 0 ? `${status}; ${number(left)} without a stack not drawn` : status,
        content: [
          flameGraph(
            process,
            drawn,
            (tasks) => count(tasks, "task"),
            (name) => listLink(process, name),
          ),
        ],
      };
    },
  );
}

/**
 * A link to the tasks of the graph that are in a function, by whatever path.
 * @param {Process} process
 * @param {string} name
 */
function listLink(process, name) {
  const filters = { ...Object.fromEntries([...FILTERS, "frames"].map((filter) => [filter, chosen(filter)])), function: name };
  const tasks = sum(matchTasks(process, filters).counts);
  return el("a", { href: linkTo("tasks", filters) }, `List the ${count(tasks, "task")} in this function.`);
}
