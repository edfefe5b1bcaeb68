// Places the groups of a picture of waits on a grid, with those that wait left of those they wait for.

/** @typedef {{column: number, row: number}} Cell column 0 is the rightmost; a row may be a fraction */

/**
 * Splits edges into the sets that hang together, those with a deadlock first, then the largest.
 * @param {Edge[]} edges
 */
export function connectedSets(edges) {
  /** @type {Map<number, number>} */
  const leaders = new Map();
  /** @param {number} group */
  const leaderOf = (group) => {
    let leader = group;
    while (leaders.has(leader)) leader = leaders.get(leader) ?? leader;
    if (leader !== group) leaders.set(group, leader);
    return leader;
  };
  for (const edge of edges) {
    const [a, b] = [leaderOf(edge.from), leaderOf(edge.to)];
    if (a !== b) leaders.set(a, b);
  }
  /** @param {Edge[]} set */
  const weight = (set) => set.reduce((total, edge) => total + edge.tasks + (edge.cycle ? 1e9 : 0), 0);
  return [...Map.groupBy(edges, (edge) => leaderOf(edge.from)).values()].sort((a, b) => weight(b) - weight(a));
}

/**
 * Lays out connected edges as trees. Their roots are the members of a deadlock, which share a
 * column, and the groups that wait for no other.
 * @param {Edge[]} edges the heaviest first
 */
export function layOutWaits(edges) {
  const waitersOf = Map.groupBy(edges, (edge) => edge.to);
  const waiting = new Set(edges.filter((edge) => edge.from !== edge.to).map((edge) => edge.from));
  const cycles = edges.filter((edge) => edge.cycle).flatMap((edge) => [edge.from, edge.to]);
  const roots = new Set([...cycles, ...[...waitersOf.keys()].filter((group) => !waiting.has(group))]);

  /** @type {Map<number, Cell>} */
  const cells = new Map();
  let rows = 0;
  /**
   * @param {number} group
   * @param {number} column
   */
  const place = (group, column) => {
    const cell = { column, row: rows };
    cells.set(group, cell);
    const own = [];
    for (const { from } of waitersOf.get(group) ?? []) {
      if (!cells.has(from) && !roots.has(from)) own.push(place(from, column + 1));
    }
    cell.row = own.length > 0 ? (own[0].row + own[own.length - 1].row) / 2 : rows++;
    return cell;
  };
  // Groups can wait for each other in a ring without a deadlock, so some may lead to no root.
  for (const group of [...roots, ...waitersOf.keys()]) {
    if (!cells.has(group)) place(group, 0);
  }
  return { cells, rows, columns: Math.max(...[...cells.values()].map((cell) => cell.column)) + 1 };
}
