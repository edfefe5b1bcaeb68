// Lays out a wait graph from top to bottom, and routes its arrows round the boxes.

// In pixels.
const LANE = 11; // between the arrows that run down the left side
const CLEARANCE = 12; // between such an arrow and a row of boxes

/** @typedef {{first: boolean, left: number, top: number, bottom: number}} Placed a box on the page */

/**
 * Sorts the nodes into rows, each above those that it leads to. Only an edge that closes a cycle leads up.
 * @param {WaitGraph} graph its first node is the one to put at the head of a cycle
 * @param {number} columns the most that fit in a row
 */
export function rowsOf({ nodes, edges = [] }, columns) {
  const leaving = Map.groupBy(edges, (edge) => edge.from);
  /** @type {Map<number, number>} how many rows lie below a node; -1 while that is being found out */
  const heights = new Map();
  /** @type {(node: number) => number} */
  const heightOf = (node) => {
    if (!heights.has(node)) {
      heights.set(node, -1);
      heights.set(node, 1 + Math.max(-1, ...(leaving.get(node) ?? []).map((edge) => heightOf(edge.to))));
    }
    return heights.get(node) ?? 0;
  };
  // A cycle is entered where most of the others join it: at a resource, if it has one.
  const entries = edges.filter((edge) => edge.cycle && nodes[edge.to].role === undefined).map((edge) => edge.to);
  for (const node of [...entries, ...nodes.keys()]) heightOf(node);

  /** @type {number[][]} */
  const layers = [];
  /** @type {Map<number, number>} */
  const places = new Map();
  for (const [, layer] of [...Map.groupBy(nodes.keys(), heightOf)].sort(([a], [b]) => a - b)) {
    // The cycle and the cause stand on the left, and the others in the order of what they lead to.
    /** @param {number} node */
    const rank = (node) => {
      const own = leaving.get(node) ?? [];
      if (own.some((edge) => edge.cycle) || nodes[node].role === "cause") return -1;
      return Math.min(nodes.length, ...own.map((edge) => places.get(edge.to) ?? nodes.length));
    };
    layer.sort((a, b) => rank(a) - rank(b));
    for (const [i, node] of layer.entries()) places.set(node, i);
    layers.unshift(layer);
  }
  // What does not fit goes above, so that the left of a layer stays next to the layer below.
  return layers.flatMap((layer) => [...Map.groupBy(layer, (_, i) => Math.floor(i / columns)).values()].reverse());
}

/**
 * Gives a lane on the left to each node that some edge cannot reach from the row above.
 * @param {WaitEdge[]} edges
 * @param {number[][]} rows
 * @returns the distance of each edge's lane from the boxes, or zero if it needs none
 */
export function lanesOf(edges, rows) {
  /** @param {number} node */
  const rowOf = (node) => rows.findIndex((row) => row.includes(node));
  const long = edges.filter((edge) => rowOf(edge.to) !== rowOf(edge.from) + 1);
  const spans = [...Map.groupBy(long, (edge) => `${edge.to} ${edge.cycle}`).values()].map((shared) => {
    const ends = shared.flatMap((edge) => [rowOf(edge.from), rowOf(edge.to)]);
    return { shared, from: Math.min(...ends), to: Math.max(...ends), lane: 0 };
  });
  for (const span of spans.sort((a, b) => a.to - a.from - (b.to - b.from))) {
    const taken = spans.filter((other) => other.from <= span.to && span.from <= other.to).map((other) => other.lane);
    while (taken.includes(span.lane)) span.lane++;
  }
  return edges.map((edge) => LANE * (spans.find((span) => span.shared.includes(edge))?.lane ?? 0));
}

/**
 * Returns an arrow's path, and where its head is. It points down, or to the right if it comes from a lane.
 * @param {Placed} from
 * @param {Placed} to
 * @param {number} lane
 */
export function route(from, to, lane) {
  const inset = 28;
  const [x1, y1, x2, y2] = [from.left + inset, from.bottom, to.left + inset, to.top];
  if (lane === 0) {
    const [leave, arrive] = [y1 + 20, y2 - 8];
    return { d: `M${x1} ${y1}V${leave}C${x1} ${arrive} ${x2} ${leave} ${x2} ${arrive}`, x: x2, y: y2, down: true };
  }
  const side = -lane - LANE / 2;
  const out = from.first ? `M${from.left} ${from.bottom - CLEARANCE}H${side}` : `M${x1} ${y1}v${2 * CLEARANCE + 2}H${side}`;
  if (to.first) return { d: `${out}V${y2 + 18}H${to.left - 2}`, x: to.left, y: y2 + 18, down: false };
  return { d: `${out}V${y2 - CLEARANCE}H${x2}V${y2 - 2}`, x: x2, y: y2, down: true };
}
