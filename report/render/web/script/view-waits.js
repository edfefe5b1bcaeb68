// The pictures of who waits for what, and who holds it. Their nodes, edges and words are the report's.

import { filtered, findingMenu } from "./controls.js";
import { card, el, empty, fill, paged, styled, svg } from "./dom.js";
import { count } from "./format.js";
import { noSnapshot } from "./no-match.js";
import { prose, roleIn, siteName } from "./pieces.js";
import { chosen, linkTo } from "./route.js";
import { lanesOf, route, rowsOf } from "./wait-layout.js";

// In pixels.
const LEAST_BOX = 270; // with the gap beside it
const MARGINS = 130; // of the page, the card and some lanes

const PICTURES_PAGE = 6;
const LOOSE_PAGE = 24;

/** @typedef {{graph: WaitGraph, place: number, finding?: Finding}} Picture */

/** @param {Process} process */
export function waitsView(process) {
  if (process.groups.length === 0) return [noSnapshot(process)];
  /** @type {Picture[]} */
  const all = process.graphs.map((graph, place) => ({ graph, place }));
  const pictures = [
    ...process.findings.flatMap((finding) =>
      all.filter(({ graph }) => graph.finding === finding.id).map((picture) => ({ ...picture, finding })),
    ),
    ...all.filter(({ graph }) => !graph.finding),
  ];
  const drawn = process.findings.filter(({ id }) => all.some(({ graph }) => graph.finding === id));
  return filtered(
    (redraw) => [findingMenu(drawn, redraw)],
    () => {
      const finding = chosen("finding");
      const shown = finding ? pictures.filter(({ graph }) => graph.finding === finding) : pictures;
      const loose = finding ? [] : looseGroups(process, pictures);
      if (shown.length + loose.length === 0) {
        const why = finding ? "That finding has no tasks in this snapshot. " : "No task waits, other than those that are idle.";
        return { status: "", content: [empty(why, finding && el("a", { href: linkTo("waits") }, "Show all waits."))] };
      }
      const list = el("div", "rows");
      const more = paged(list, shown, PICTURES_PAGE, (picture) => pictureCard(process, picture), "pictures");
      return { status: "", content: [shown.length > 0 && list, more, loose.length > 0 && looseCard(process, loose)] };
    },
  );
}

/**
 * Returns the groups that wait, but are in no picture.
 * @param {Process} process
 * @param {Picture[]} pictures
 */
function looseGroups({ groups, stacks, tasks }, pictures) {
  const nodes = pictures.flatMap(({ graph }) => graph.nodes);
  const drawn = nodes.flatMap((node) => [node.stacks ?? [], node.tasks?.map((task) => tasks.stack[task]) ?? []].flat());
  const linked = new Set(drawn.map((stack) => stacks[stack].group));
  return [...groups.keys()].filter((i) => !linked.has(i) && !groups[i].idle && groups[i].state !== "running");
}

/**
 * @param {Process} process
 * @param {number[]} groups
 */
function looseCard(process, groups) {
  const list = el("div", "nodes");
  /** @param {number} place */
  const box = (place) => {
    const group = process.groups[place];
    return el(
      "a",
      { class: `node tasks ${group.state}`, href: linkTo("tasks", { group: place }) },
      el("b", "", count(group.tasks, group.kind)),
      siteName(process, group),
      el("span", "muted small", [...new Set([group.state, group.waits_on])].join(" · ")),
    );
  };
  const more = paged(list, groups, LOOSE_PAGE, box, "loose");
  return card(
    "Waiting for no known task",
    "such as for I/O, a timer, or a channel whose other end the dump does not show",
    list,
    more,
  );
}

/**
 * @param {Process} process
 * @param {Picture} picture
 */
function pictureCard(process, picture) {
  const { graph, finding } = picture;
  const edges = graph.edges ?? [];
  const heading = finding
    ? [
        el("span", `badge ${finding.severity}`, `${finding.severity} · ${finding.kind}`),
        el("a", { href: `#finding-${finding.id}` }, finding.process === process.name ? prose(finding.title) : "See the finding"),
      ]
    : ["Who waits for whom"];
  const key = el(
    "ul",
    "legend muted",
    edges.some((edge) => edge.basis === "proved") && el("li", "key", "stated by the dump"),
    edges.some((edge) => edge.basis === "inferred") && el("li", "key inferred", "inferred"),
    edges.some((edge) => edge.cycle) && el("li", "key cycle", "deadlock"),
    Boolean(graph.omitted) && el("li", "", `${count(graph.omitted ?? 0, "smaller wait")} left out`),
  );
  return el("section", "card rows", el("h2", "inline", heading), waitPicture(process, picture), key);
}

/**
 * The boxes are laid out by the browser, and the arrows follow them.
 * @param {Process} process
 * @param {Picture} picture
 */
function waitPicture(process, picture) {
  const edges = picture.graph.edges ?? [];
  const boxes = picture.graph.nodes.map((_, node) => waitNode(process, picture, node));
  const [area, arrows] = [el("div", "picture"), svg("svg", { "aria-hidden": "true" })];
  /** @type {{columns: number, rows: number[][], lanes: number[]}} */
  let layout = { columns: 0, rows: [], lanes: [] };
  const arrange = () => {
    const columns = Math.max(Math.floor((Math.min(document.body.clientWidth, 1600) - MARGINS) / LEAST_BOX), 1);
    if (columns === layout.columns) return;
    const rows = rowsOf(picture.graph, columns);
    layout = { columns, rows, lanes: lanesOf(edges, rows) };
    const widest = Math.max(...rows.map((row) => row.length));
    const lanes = Math.max(0, ...layout.lanes);
    styled(area, { marginLeft: `${lanes && lanes + 8}px`, gridTemplateColumns: `repeat(${widest}, minmax(0, 400px))` });
    fill(
      area,
      rows.flatMap((row, r) => row.map((node, c) => styled(boxes[node], { gridArea: `${r + 1} / ${c + 1}` }))),
      arrows,
    );
  };
  /** @param {number} node */
  const placed = (node) => {
    const { offsetLeft: left, offsetTop: top, offsetHeight } = boxes[node];
    return { first: layout.rows.some((row) => row[0] === node), left, top, bottom: top + offsetHeight };
  };
  const drawArrows = () => {
    const all = edges.map((edge, i) => ({ edge, shape: arrow(edge, placed(edge.from), placed(edge.to), layout.lanes[i]) }));
    // The deadlock is drawn last, over the arrows that join it.
    fill(arrows, ...all.sort((a, b) => Number(a.edge.cycle ?? false) - Number(b.edge.cycle ?? false)).map(({ shape }) => shape));
  };
  arrange();
  const frame = el("div", "", area);
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      arrange();
      drawArrows();
    }),
  ).observe(frame);
  queueMicrotask(drawArrows); // The picture is in the page by then.
  return frame;
}

/**
 * @param {WaitEdge} edge
 * @param {Parameters<typeof route>[0]} from
 * @param {Parameters<typeof route>[0]} to
 * @param {number} lane
 */
function arrow(edge, from, to, lane) {
  const { d, x, y, down } = route(from, to, lane);
  const head = down ? `M${x} ${y}l-4.5 -8h9z` : `M${x} ${y}l-8 -4.5v9z`;
  return svg(
    "g",
    { class: `edge ${edge.basis}${edge.cycle ? " cycle" : ""}` },
    svg("path", { d }),
    svg("path", { class: "head", d: head }),
  );
}

/**
 * @param {Process} process
 * @param {Picture} picture
 * @param {number} place of the node
 */
function waitNode(process, { graph, place: graphPlace, finding }, place) {
  const node = graph.nodes[place];
  const group = node.group === undefined ? undefined : process.groups[node.group];
  const role = finding && node.role && roleIn(finding, node.role);
  const next = (graph.edges ?? []).filter((edge) => edge.from === place).map((edge) => graph.nodes[edge.to].title);
  const content = [
    el("span", "inline", el("bdi", "title", prose(node.title)), role && el("span", `badge ${role.tint}`, role.text)),
    group && siteName(process, group),
    ...(node.notes ?? []).map((note) => el("span", "muted small", prose(note))),
    next.length > 0 && el("span", "small next", `${node.verb}: `, el("bdi", "", prose(next.join(", ")))),
  ];
  if (!node.stacks && !node.tasks) return el("div", "node resource", content);
  const href = linkTo("tasks", { node: `${graphPlace}.${place}`, list: node.tasks?.length === 1 && !node.stacks ? "tasks" : "" });
  return el("a", { class: `node tasks ${role && node.role === "cause" ? `cause ${role.tint}` : "neutral"}`, href }, content);
}
