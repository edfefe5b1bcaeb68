// The picture of who waits for whom.

import { filtered, findingMenu, findingsWithTasks } from "./controls.js";
import { taskName } from "./data.js";
import { card, el, empty, paged, styled, svg } from "./dom.js";
import { count, number, shortName } from "./format.js";
import { isCause, isInvolved } from "./match.js";
import { chosen, linkTo } from "./route.js";
import { noSnapshot } from "./view-tasks.js";
import { connectedSets, layOutWaits } from "./wait-layout.js";

// In pixels.
const NODE = { width: 290, height: 94 };
const STEP = { x: 420, y: 110 };
const ARC = 44;
const LABEL_ROOM = 130;
const FAN = 24; // between the arrows that leave one box
const MARGINS = 120; // of the page and the card

const LEAST_ZOOM = 0.7;

const MAX_EDGES = 40; // in one picture

/** @typedef {(node: number) => HTMLElement} NodeMaker a node is a group, or the complement of one task's place */

/**
 * Returns the edges with nodes at their ends, so that each member of a proved cycle has a box of its own.
 * @param {Process} process
 * @returns {Edge[]}
 */
function edgesByNode(process) {
  /** @type {(group: number, task?: number) => number} */
  const nodeOf = (group, task) => (task === undefined ? group : ~task);
  return process.edges.map((edge) => ({ ...edge, from: nodeOf(edge.from, edge.from_task), to: nodeOf(edge.to, edge.to_task) }));
}

/** @type {(process: Process, node: number) => number} */
const groupOf = (process, node) => (node < 0 ? process.stacks[process.tasks.stack[~node]].group : node);

/** @type {(process: Process, task: number) => string} */
const nameOf = (process, task) => taskName(process, task) || (process.ids[task] && `#${process.ids[task]}`);

/** @param {Process} process */
export function waitsView(process) {
  if (process.groups.length === 0) return [noSnapshot(process)];
  const names = firstNames(process);
  const edges = edgesByNode(process);
  /** @type {Map<number, Set<number>>} the tasks of each group that have a box of their own */
  const members = new Map();
  for (const { from } of edges.filter((edge) => edge.from < 0)) {
    members.set(groupOf(process, from), (members.get(groupOf(process, from)) ?? new Set()).add(from));
  }
  return filtered(
    (redraw) => [findingMenu(findingsWithTasks(process), redraw)],
    () => {
      const finding = chosen("finding");
      const stacks = process.stacks.filter((stack) => !finding || isInvolved(stack, finding));
      const meant = new Set(stacks.map((stack) => stack.group));
      const causes = new Set(stacks.filter((stack) => isCause(stack, finding)).map((stack) => stack.group));
      /** @type {NodeMaker} */
      const node = (place) => {
        const group = groupOf(process, place);
        const alone = members.get(group) ?? new Set();
        if (place < 0) return waitNode(process, group, 1, true, [nameOf(process, ~place)]);
        const others = alone.size > 0 ? [] : (names.get(group) ?? []);
        return waitNode(process, group, process.groups[group].tasks - alone.size, causes.has(group) && alone.size === 0, others);
      };

      /** @param {Edge} edge */
      const ends = (edge) => [groupOf(process, edge.from), groupOf(process, edge.to)];
      const sets = connectedSets(edges).filter((set) => set.flatMap(ends).some((group) => meant.has(group)));
      const linked = new Set(sets.flat().flatMap(ends));
      const loose = [...meant].filter(
        (i) => !linked.has(i) && (finding || !process.groups[i].idle) && process.groups[i].state !== "running",
      );
      loose.sort((a, b) => Number(causes.has(b)) - Number(causes.has(a)));
      const content = [sets.length > 0 && picturesCard(process, sets, node), loose.length > 0 && looseCard(loose, node)];
      return { status: "", content: content.some(Boolean) ? content : [empty("No task waits, other than those that are idle.")] };
    },
  );
}

/**
 * Returns the names of each group's first two tasks.
 * @param {Process} process
 */
function firstNames(process) {
  /** @type {Map<number, string[]>} */
  const names = new Map();
  for (const [task, stack] of process.tasks.stack.entries()) {
    const { group } = process.stacks[stack];
    const some = names.get(group) ?? [];
    if (some.length === 2) continue;
    const name = nameOf(process, task);
    if (name) names.set(group, [...some, name]);
  }
  return names;
}

/**
 * @param {Process} process
 * @param {Edge[][]} sets
 * @param {NodeMaker} node
 */
function picturesCard(process, sets, node) {
  const list = el("div", "pictures");
  const more = paged(list, sets, 8, (set) => waitPicture(process, set, node));
  const key = el(
    "ul",
    "legend muted",
    el("li", "key", "stated by the dump"),
    el("li", "key inferred", "inferred from the stacks"),
  );
  return card("Who waits for whom", "an arrow leads from the tasks that wait to those that hold them up", list, more, key);
}

/**
 * @param {number[]} groups
 * @param {NodeMaker} node
 */
function looseCard(groups, node) {
  const list = el("div", "nodes");
  const more = paged(list, groups, 24, node);
  return card(
    "Waiting for no known task",
    "such as for I/O, a timer, or a channel whose other end the dump does not show",
    list,
    more,
  );
}

/**
 * @param {Process} process
 * @param {number} place
 * @param {number} tasks how many of the group's the box stands for
 * @param {boolean} blamed
 * @param {string[]} names of a few of its tasks
 */
function waitNode(process, place, tasks, blamed, names) {
  const group = process.groups[place];
  const doing = [
    group.state,
    group.state !== "running" && group.state !== "unknown" && group.waits_on,
    group.holds === "carrier" && group.state === "blocked" && "pinned",
  ];
  return el(
    "a",
    { class: `node ${group.state}`, href: linkTo("tasks", { group: place }), title: group.where },
    el("span", "inline", el("b", "", count(tasks, group.kind)), blamed && el("span", "badge critical", "cause")),
    el("code", "", shortName(process, group.where)),
    el("span", "muted small", doing.filter(Boolean).join(" · ")),
    names.length > 0 && el("bdi", "muted small", names.join(", "), tasks > names.length && ", …"),
  );
}

/**
 * @param {Process} process
 * @param {Edge[]} set
 * @param {NodeMaker} node
 */
function waitPicture(process, set, node) {
  const edges = set.toSorted((a, b) => Number(b.cycle ?? 0) - Number(a.cycle ?? 0) || b.tasks - a.tasks).slice(0, MAX_EDGES);
  const { cells, rows, columns } = layOutWaits(edges);
  /** The top left corner of a group's box. @param {number} group */
  const corner = (group) => {
    const { column, row } = cells.get(group) ?? { column: 0, row: 0 };
    return { x: (columns - 1 - column) * STEP.x, y: row * STEP.y };
  };
  /** How far below the middle of its box an edge starts, so that labels do not cover each other. @param {Edge} edge */
  const exit = (edge) => {
    const fan = edges.filter((other) => other.from === edge.from).sort((a, b) => corner(a.to).y - corner(b.to).y);
    return (fan.indexOf(edge) - (fan.length - 1) / 2) * Math.min(FAN, NODE.height / fan.length);
  };
  const turnsBack = edges.some((edge) => corner(edge.to).x <= corner(edge.from).x);
  const size = {
    width: (columns - 1) * STEP.x + NODE.width + (turnsBack ? 2 * ARC + LABEL_ROOM : 0),
    height: (rows - 1) * STEP.y + NODE.height,
  };
  const arrows = svg(
    "svg",
    { ...size, "aria-hidden": "true" },
    edges.map((edge) => arrow(edge, corner(edge.from), corner(edge.to), exit(edge))),
  );
  const boxes = [...cells.keys()].reverse().map((group) => {
    const { x, y } = corner(group);
    return styled(node(group), { left: `${x}px`, top: `${y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` });
  });
  const zoom = Math.min(Math.max((document.body.clientWidth - MARGINS) / size.width, LEAST_ZOOM), 1);
  return el(
    "figure",
    "rows close",
    el("div", "picture", styled(el("div", "", arrows, boxes), { zoom: String(zoom) })),
    el(
      "ul",
      "in-words",
      edges.map((edge) => edgeInWords(process, edge)),
    ),
    set.length > edges.length && el("p", "muted small", `${count(set.length - edges.length, "smaller wait")} left out.`),
  );
}

/**
 * An edge runs left to right if it can. Otherwise it swings out to the right and comes back.
 * @param {Edge} edge
 * @param {{x: number, y: number}} from
 * @param {{x: number, y: number}} to
 * @param {number} exit
 */
function arrow(edge, from, to, exit) {
  const forward = to.x > from.x;
  // Two arcs between the same boxes must not cover each other: the upward one goes round the outside.
  const upward = to.y < from.y;
  const offset = forward ? 0 : upward ? 18 : from.y === to.y ? -18 : 8;
  const [x1, y1] = [from.x + NODE.width, from.y + NODE.height / 2 + (forward ? exit : offset)];
  const [x2, y2] = [forward ? to.x - 8 : to.x + NODE.width + 8, to.y + NODE.height / 2 - offset];
  const bend = forward ? x2 - 36 : x1 + (upward ? LABEL_ROOM + ARC : ARC);
  const d = forward
    ? `M${x1} ${y1}H${x2 - 48}C${x2 - 20} ${y1} ${bend + 8} ${y2} ${x2} ${y2}`
    : `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`;
  const label = forward ? { x: x1 + 8, y: y1 - 7 } : { x: x1 + 0.75 * (bend - x1) + 8, y: (y1 + y2) / 2 + 4 };
  return svg(
    "g",
    { class: `edge ${edge.basis}${edge.cycle ? " cycle" : ""}` },
    svg("path", { d }),
    svg("polygon", { points: `${x2},${y2 - 4.5} ${x2},${y2 + 4.5} ${x2 + (forward ? 8 : -8)},${y2}` }),
    svg("text", label, [number(edge.tasks), viaOf(edge)].filter(Boolean).join(" · ")),
    edge.cycle && !upward && svg("text", { x: label.x, y: label.y - 15 }, "deadlock"),
  );
}

/** Returns "" if the dump does not say what the tasks wait on. @param {Edge} edge */
function viaOf(edge) {
  return edge.via === "unknown" || edge.via === "nothing" ? "" : edge.via;
}

/**
 * The picture in words, for a narrow screen and for a screen reader.
 * @param {Process} process
 * @param {Edge} edge
 */
function edgeInWords(process, edge) {
  /** @param {number} node */
  const link = (node) => {
    const group = groupOf(process, node);
    const where = el("code", "", shortName(process, process.groups[group].where));
    const member = node < 0 && [" (", el("bdi", "", nameOf(process, ~node)), ")"];
    return el("span", "", el("a", { href: linkTo("tasks", { group }), tabindex: -1 }, where), member);
  };
  return el(
    "li",
    "",
    edge.cycle && [el("span", "badge critical", "deadlock"), " "],
    `${count(edge.tasks, process.groups[groupOf(process, edge.from)].kind)} in `,
    link(edge.from),
    edge.tasks === 1 ? " waits" : " wait",
    edge.to !== edge.from ? [" for ", link(edge.to)] : edge.cycle ? " for ever" : " for others there",
    el("span", "muted", ` (${[edge.resource ?? viaOf(edge), edge.basis].filter(Boolean).join(", ")})`),
  );
}
