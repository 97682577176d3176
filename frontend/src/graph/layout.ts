/**
 * A layered layout, top to bottom. Nodes come in an order in which every link points forwards. All the links of one
 * node share a lane, and the longest path is kept straight, with side branches beside it.
 */

export interface Sketch {
  nodes: { width: number; height: number }[];
  links: { from: number; to: number }[];
}

export interface Layout {
  width: number;
  height: number;
  /** The top left corner of each node. */
  corners: { x: number; y: number }[];
  /** Each link's x, y, x, y… A link that is too long to be given a lane has only its two ends. */
  routes: { points: number[]; routed: boolean }[];
}

/** A node, or the piece of a lane that passes through one row. */
interface Cell {
  row: number;
  width: number;
  lane: boolean;
  critical: boolean;
  above: Cell[];
  below: Cell[];
  place: number;
  column: Column;
}

/** Cells that stand exactly above one another. */
interface Column {
  x: number;
  left: Map<Column, number>;
  right: Map<Column, number>;
  linked: Column[];
}

const ROW_GAP = 44;
const NODE_GAP = 28;
const LANE_GAP = 18;
/** A training program links each forward value to the far end of the graph; lanes for all would take quadratic room. */
const LANE_CELLS_PER_NODE = 12;

export function layOut({ nodes, links }: Sketch): Layout {
  const { rowOf, critical } = assignRows(nodes.length, links);
  const rows: Cell[][] = [];
  const addCell = (row: number, width: number, lane: boolean, critical: boolean): Cell => {
    const column: Column = { x: 0, left: new Map(), right: new Map(), linked: [] };
    const cell = { row, width, lane, critical, above: [], below: [], place: 0, column };
    (rows[row] ??= []).push(cell);
    return cell;
  };
  const cells = nodes.map(({ width }, node) => addCell(rowOf[node]!, width, false, critical[node]!));
  const join = (upper: Cell, lower: Cell) => {
    upper.below.push(lower);
    lower.above.push(upper);
  };

  const lanes = cells.map((cell) => [cell]);
  const routed = chooseRouted(links, rowOf);
  links.forEach(({ from, to }, link) => {
    if (!routed[link]) return;
    const lane = lanes[from]!;
    const span = rowOf[to]! - rowOf[from]!;
    while (lane.length < span) {
      lane.push(addCell(rowOf[from]! + lane.length, 0, true, false));
      join(lane.at(-2)!, lane.at(-1)!);
    }
    join(lane[span - 1]!, cells[to]!);
  });

  const filled = rows.filter(Boolean);
  untangle(filled);
  filled.forEach(alignWithRowAbove);
  const width = placeColumns(filled);

  const heights = Array.from(rows, () => 0);
  nodes.forEach(({ height }, node) => (heights[rowOf[node]!] = Math.max(heights[rowOf[node]!]!, height)));
  const tops = [0];
  heights.forEach((height, row) => tops.push(tops[row]! + height + ROW_GAP));
  const corners = cells.map((cell) => ({ x: cell.column.x - cell.width / 2, y: tops[cell.row]! }));

  const routes = links.map(({ from, to }, link) => {
    const [source, target] = [cells[from]!, cells[to]!];
    const points = [source.column.x, tops[source.row]! + nodes[from]!.height];
    const extend = (x: number, y: number) => {
      if (points.at(-2) === x && points.at(-4) === x) points.length -= 2;
      points.push(x, y);
    };
    for (const cell of routed[link] ? lanes[from]!.slice(0, target.row - source.row) : []) {
      if (cell.lane) extend(cell.column.x, tops[cell.row]!);
      extend(cell.column.x, tops[cell.row]! + heights[cell.row]!);
    }
    const reach = target.width * 0.32;
    const offset = routed[link] ? (points.at(-2)! - target.column.x) / 3 : reach;
    extend(target.column.x + Math.max(-reach, Math.min(reach, offset)), tops[target.row]!);
    return { points, routed: routed[link]! };
  });
  return { width, height: Math.max(0, tops.at(-1)! - ROW_GAP), corners, routes };
}

/** As early as possible, except that a node sinks towards its readers where that lengthens no more links than it shortens. */
function assignRows(size: number, links: Sketch["links"]) {
  const sources = Array.from({ length: size }, () => new Set<number>());
  const readers = Array.from({ length: size }, () => new Set<number>());
  for (const { from, to } of links) {
    sources[to]!.add(from);
    readers[from]!.add(to);
  }
  const earliest: number[] = [];
  sources.forEach((nodes) => earliest.push(highest(nodes, (node) => earliest[node]!) + 1));
  const rowOf = [...earliest];
  const remaining: number[] = [];
  const fixedSources = (node: number) => [...sources[node]!].filter((source) => sources[source]!.size > 0).length;
  for (let node = size - 1; node >= 0; node--) {
    remaining[node] = highest(readers[node]!, (reader) => remaining[reader]!) + 1;
    if (readers[node]!.size > 0 && readers[node]!.size >= fixedSources(node)) {
      rowOf[node] = [...readers[node]!].reduce((row, reader) => Math.min(row, rowOf[reader]! - 1), Infinity);
    }
  }
  const depth = highest(earliest, (row) => row);
  return { rowOf, critical: earliest.map((row, node) => row + remaining[node]! === depth) };
}

function highest<T>(items: Iterable<T>, measure: (item: T) => number): number {
  let most = -1;
  for (const item of items) most = Math.max(most, measure(item));
  return most;
}

/** Routes every link if the lanes fit the budget, and otherwise leaves out those that would extend a lane the most. */
function chooseRouted(links: Sketch["links"], rowOf: number[]): boolean[] {
  const byTarget = links.map((link, index) => ({ ...link, index })).sort((a, b) => rowOf[a.to]! - rowOf[b.to]!);
  for (let longest = rowOf.length; ; longest = Math.floor(longest / 2)) {
    const reached = [...rowOf];
    const routed: boolean[] = [];
    let laneCells = 0;
    for (const { from, to, index } of byTarget) {
      const extension = rowOf[to]! - 1 - reached[from]!;
      routed[index] = extension <= longest;
      if (!routed[index]) continue;
      laneCells += extension;
      reached[from]! += extension;
    }
    if (laneCells <= LANE_CELLS_PER_NODE * rowOf.length) return routed;
  }
}

/** Sorts each row by where its cells' neighbours are, down and up in turn, so that few links cross. */
function untangle(rows: Cell[][]) {
  const number = (row: Cell[]) => row.forEach((cell, place) => (cell.place = place));
  const mean = (cells: Cell[]) => cells.reduce((sum, cell) => sum + cell.place, 0) / cells.length;
  rows.forEach(number);
  for (const side of ["above", "below", "above", "below", "above"] as const) {
    for (const row of side === "above" ? rows : rows.toReversed()) {
      const pulled = row.filter((cell) => cell[side].length).map((cell) => ({ cell, pull: mean(cell[side]) }));
      pulled.sort((a, b) => a.pull - b.pull);
      let next = 0;
      row.forEach((cell, place) => cell[side].length && (row[place] = pulled[next++]!.cell));
      number(row);
    }
  }
}

/** Puts cells in the column of a neighbour above. Chosen pairs never cross, so columns keep one order in all rows. */
function alignWithRowAbove(row: Cell[]) {
  const rank = (upper: Cell, lower: Cell) =>
    upper.critical && lower.critical ? 4 : upper.lane && lower.lane ? 3 : !upper.lane && !lower.lane ? 2 : 1;
  const pairs = row.flatMap((lower) => lower.above.map((upper) => ({ upper, lower, rank: rank(upper, lower) })));
  const chosen: typeof pairs = [];
  for (const pair of pairs.sort((a, b) => b.rank - a.rank)) {
    const { upper, lower } = pair;
    if (chosen.every((other) => (other.upper.place - upper.place) * (other.lower.place - lower.place) > 0)) {
      chosen.push(pair);
      lower.column = upper.column;
    }
  }
}

/** Packs the columns to the left, then lets each drift towards those it is linked with. Returns the width. */
function placeColumns(rows: Cell[][]): number {
  const cells = rows.flat();
  for (const row of rows) {
    for (let place = 1; place < row.length; place++) {
      const [a, b] = [row[place - 1]!, row[place]!];
      const distance = (a.width + b.width) / 2 + (a.lane || b.lane ? LANE_GAP : NODE_GAP);
      const needed = Math.max(distance, a.column.right.get(b.column) ?? 0);
      a.column.right.set(b.column, needed);
      b.column.left.set(a.column, needed);
    }
  }
  for (const { column, above, below } of cells) {
    for (const other of [...above, ...below]) if (other.column !== column) column.linked.push(other.column);
  }

  const waiting = new Map(cells.map(({ column }) => [column, column.left.size]));
  const order = [...waiting.keys()].filter((column) => column.left.size === 0);
  for (const column of order) {
    for (const [next, distance] of column.right) {
      next.x = Math.max(next.x, column.x + distance);
      waiting.set(next, waiting.get(next)! - 1);
      if (waiting.get(next) === 0) order.push(next);
    }
  }
  for (let round = 0; round < 6; round++) {
    for (const column of order.reverse()) {
      if (!column.linked.length) continue;
      let x = column.linked.reduce((sum, other) => sum + other.x, 0) / column.linked.length;
      column.left.forEach((distance, other) => (x = Math.max(x, other.x + distance)));
      column.right.forEach((distance, other) => (x = Math.min(x, other.x - distance)));
      column.x = x;
    }
  }
  const left = cells.reduce((least, cell) => Math.min(least, cell.column.x - cell.width / 2), Infinity);
  order.forEach((column) => (column.x = Math.round(column.x - left)));
  return Math.max(
    0,
    highest(cells, (cell) => cell.column.x + cell.width / 2),
  );
}
