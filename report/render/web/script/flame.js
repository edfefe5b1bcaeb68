// Draws a flame graph, with the root on top. Each box is a button that zooms.

import { tickBox } from "./controls.js";
import { localName } from "./data.js";
import { button, el, fill, paged, styled } from "./dom.js";
import { FlameTree } from "./flame-tree.js";
import { number, percent, STATES, sum } from "./format.js";
import { blaming } from "./match.js";
import { whole } from "./pieces.js";
import { choose, chosen } from "./route.js";

const ROW_HEIGHT = 22; // pixels, as in the style sheet
const LEAST_SHARE = 0.003; // of the width; narrower siblings are drawn as one box
const LEAST_LABELLED = 0.015;
const LEAST_NAMED_BUNDLE = 0.25; // a narrower one shows only how many boxes it stands for
const BUNDLES = 10; // into which siblings are split that are too narrow even by themselves
const MAX_BOXES = 1500;
const MAX_ROWS = 160;
const MAX_ANCESTORS = 5;
const BUNDLED_PAGE = 30;

/** @typedef {{node: FlameNode, row: number, left: number, width: number}} Box */

/** @param {() => void} redraw */
export function flameControls(redraw) {
  return [tickBox("frames", "all", "Unfold libraries", redraw), tickBox("root", "leaf", "Innermost first", redraw)];
}

/**
 * @param {Process} process
 * @param {Sample[]} samples
 * @param {(weight: number) => string} describe
 * @param {(name: string) => Child} functionLink leads on from the function that is zoomed to
 */
export function flameGraph(process, samples, describe, functionLink) {
  const tree = new FlameTree(process.frames, samples, { fold: chosen("frames") !== "all", invert: chosen("root") === "leaf" });
  const [canvas, readout, note, names] = [
    el("div", { class: "flame", role: "group", "aria-label": "Flame graph" }),
    el("div", "readout"),
    el("p", "muted small"),
    el("div", "bundled"),
  ];
  /** @type {Map<EventTarget | null, Box>} */
  const boxes = new Map();
  /** @param {FlameNode} node */
  const explain = (node) => fill(readout, flameReadout(tree, node, describe));

  const faults = blaming(process, chosen("finding"));
  let zoomed = tree.find(chosen("zoom"));
  const draw = () => {
    const { placed, cut } = layOutFlame(tree, zoomed);
    boxes.clear();
    for (const box of placed) boxes.set(flameBox(faults, tree, box, zoomed, describe), box);
    const rows = placed.reduce((most, box) => Math.max(most, box.row + 1), 0);
    styled(canvas, { height: `${rows * ROW_HEIGHT}px` }).replaceChildren(.../** @type {Iterable<HTMLElement>} */ (boxes.keys()));
    fill(
      note,
      cut && "Deeper frames are left out: zoom in on a low box to see them. ",
      "Click or press Enter to zoom; arrow keys move, Escape zooms out. ",
      canvas.querySelector(".at-fault") !== null && "A framed box is the site of a finding. ",
      !zoomed.bundled && zoomed.parent && tree.frameOf(zoomed) && functionLink(tree.nameOf(zoomed)),
    );
    fill(names, zoomed.bundled ? bundledNames(tree, zoomed, describe, zoom) : []);
    explain(zoomed);
  };
  /** @param {FlameNode} node */
  const zoom = (node) => {
    if (tree.addressOf(node) === tree.addressOf(zoomed)) return;
    zoomed = node;
    choose({ zoom: tree.addressOf(node) }, "pushState");
    draw();
    /** @type {HTMLElement | null} */ (canvas.querySelector("[tabindex='0']"))?.focus();
  };

  canvas.addEventListener("click", ({ target }) => zoom(boxes.get(target)?.node ?? zoomed));
  for (const type of ["pointerover", "focusin"]) {
    canvas.addEventListener(type, ({ target }) => explain(boxes.get(target)?.node ?? zoomed));
  }
  canvas.addEventListener("keydown", (event) => {
    const from = boxes.get(event.target);
    if (event.key === "Escape") zoom(tree.root);
    if (!from || !event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
    event.preventDefault();
    const to = neighbour([...boxes.values()], from, event.key);
    for (const [element, box] of boxes) {
      if (box === to && element instanceof HTMLElement) element.focus();
    }
  });
  draw();
  return el("section", "card rows", readout, canvas, note, names);
}

/**
 * Lists what a bundle stands for, since most of its boxes are still too narrow for a name.
 * @param {FlameTree} tree
 * @param {FlameNode} bundle
 * @param {(weight: number) => string} describe
 * @param {(node: FlameNode) => void} zoom
 */
function bundledNames(tree, bundle, describe, zoom) {
  const list = el("ul");
  /** @param {FlameNode} node */
  const item = (node) => {
    const name = fill(
      button("", () => zoom(node)),
      whole(labelOf(tree, node)),
    );
    name.className = "as-link";
    return el("li", "", name, " ", el("span", "muted whole", describe(node.weight)));
  };
  return [list, paged(list, tree.childrenOf(bundle), BUNDLED_PAGE, item, `bundle ${tree.addressOf(bundle)}`)];
}

/**
 * @param {FlameTree} tree
 * @param {FlameNode} node
 */
function labelOf(tree, node) {
  const frame = tree.frameOf(node);
  return (frame ? localName(frame) : tree.nameOf(node)) + (othersIn(node) || (node.key < 0 ? " …" : ""));
}

/**
 * Places a few ancestors of the zoomed node, and as much below it as is worth drawing.
 * @param {FlameTree} tree
 * @param {FlameNode} zoomed
 */
function layOutFlame(tree, zoomed) {
  const above = [];
  for (let node = zoomed.parent; node?.parent && above.length < MAX_ANCESTORS; node = node.parent) above.unshift(node);
  if (zoomed.parent) above.unshift(tree.root);
  /** @type {Box[]} */
  const placed = [...above, zoomed].map((node, row) => ({ node, row, left: 0, width: 1 }));
  let level = placed.slice(-1);
  while (level.length > 0 && placed.length < MAX_BOXES && level[0].row < MAX_ROWS) {
    level = level.flatMap((box) => (box.node.bundled && box.node !== zoomed ? [] : boxesBelow(tree, box, zoomed.weight)));
    placed.push(...level);
  }
  return { placed, cut: level.length > 0 };
}

/**
 * @param {FlameTree} tree
 * @param {Box} parent
 * @param {number} full the weight that fills the width
 */
function boxesBelow(tree, parent, full) {
  const children = tree.childrenOf(parent.node);
  const cut = children.findLastIndex((node) => node.weight / full >= LEAST_SHARE) + 1;
  // In the order of the states, trouble stands on the left, and under its own colour in the parent.
  /** @param {FlameNode} node */
  const rank = (node) => sum(STATES.map((state, i) => i * (tree.statesOf(node)[state] / node.weight)));
  const nodes = children.slice(0, cut).sort((a, b) => rank(a) - rank(b));
  const step = parent.node.bundled && cut === 0 ? Math.ceil(children.length / BUNDLES) : children.length;
  for (let from = cut; from < children.length; from += step) {
    nodes.push(tree.bundle(parent.node, from, Math.min(from + step, children.length)));
  }
  /** @type {Box[]} */
  const below = [];
  const row = parent.row + 1;
  let left = parent.left;
  for (const node of nodes) {
    below.push({ node, row, left, width: node.weight / full });
    left += node.weight / full;
  }
  return below;
}

/**
 * @param {Finding[]} faults
 * @param {FlameTree} tree
 * @param {Box} box
 * @param {FlameNode} zoomed
 * @param {(weight: number) => string} describe
 */
function flameBox(faults, tree, { node, row, left, width }, zoomed, describe) {
  const [frame, text] = [tree.frameOf(node), labelOf(tree, node)];
  const atFault =
    !node.bundled &&
    faults.some(({ id, site }) => site === frame?.function && node.samples.some((i) => tree.samples[i].blamed?.includes(id)));
  const kind = node.depth < zoomed.depth ? "above" : atFault ? "own at-fault" : frame?.application && !node.bundled && "own";
  const element = el(
    "button",
    {
      type: "button",
      class: kind,
      tabindex: node === zoomed ? 0 : -1,
      title: `${text}: ${describe(node.weight)}`,
    },
    width > LEAST_LABELLED && el("bdi", "", node.bundled && width < LEAST_NAMED_BUNDLE ? `+${number(bundleSize(node))}` : text),
  );

  // A box whose stacks differ in state is divided among their colours.
  const weights = tree.statesOf(node);
  const total = sum(Object.values(weights));
  let reached = 0;
  const stops = STATES.filter((state) => weights[state] > 0).map((state) => {
    const from = reached;
    reached += (100 * weights[state]) / total;
    return `color-mix(in srgb, var(--${state}) var(--strength), var(--card)) ${from}% ${reached}%`;
  });
  return styled(element, {
    top: `${row * ROW_HEIGHT}px`,
    left: `${100 * left}%`,
    width: `${100 * width}%`,
    backgroundImage: `linear-gradient(90deg, ${stops.join(", ")})`,
  });
}

/** @param {FlameNode} node */
function bundleSize({ bundled }) {
  return bundled ? bundled[1] - bundled[0] : 1;
}

/** @param {FlameNode} node */
function othersIn(node) {
  return node.bundled ? ` and ${number(bundleSize(node) - 1)} more` : "";
}

/**
 * @param {FlameTree} tree
 * @param {FlameNode} node
 * @param {(weight: number) => string} describe
 */
function flameReadout(tree, node, describe) {
  const weights = tree.statesOf(node);
  return [
    el(
      "div",
      "keep-end",
      el("code", "", tree.nameOf(node), el("span", "muted", othersIn(node) || (node.key < 0 && " and its library calls"))),
    ),
    el(
      "ul",
      "legend",
      el("li", "", el("b", "", describe(node.weight)), ` (${percent(node.weight / tree.root.weight)})`),
      STATES.map((state) => weights[state] > 0 && el("li", `dot ${state}`, `${describe(weights[state])} ${state}`)),
    ),
  ];
}

/**
 * @param {Box[]} all each row from the left
 * @param {Box} from
 * @param {string} key
 */
function neighbour(all, from, key) {
  const inRow = all.filter((box) => box.row === from.row);
  switch (key) {
    case "ArrowLeft":
      return inRow[inRow.indexOf(from) - 1];
    case "ArrowRight":
      return inRow[inRow.indexOf(from) + 1];
    case "ArrowUp":
      return all.find((box) => box.row === from.row - 1 && covers(box, from)) ?? all[0];
    default:
      return all.find((box) => box.row === from.row + 1 && covers(from, box));
  }
}

/** @type {(upper: Box, lower: Box) => boolean} */
function covers(upper, lower) {
  const middle = lower.left + lower.width / 2;
  return upper.left <= middle && middle <= upper.left + upper.width;
}
