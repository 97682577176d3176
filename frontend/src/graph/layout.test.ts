import { expect, test } from "vitest";
import { layOut, type Sketch } from "./layout";

function randomSketch(seed: number, size: number): Sketch {
  const below = (bound: number) => (seed = (seed * 48271) % 2147483647) % bound;
  const nodes = Array.from({ length: size }, () => ({ width: 2 * (48 + below(60)), height: below(2) ? 30 : 46 }));
  const links = nodes.flatMap((_, to) =>
    Array.from({ length: to && below(4) }, () => ({ from: to - 1 - below(below(5) ? Math.min(to, 4) : to), to })),
  );
  return { nodes, links };
}

test.each(Array.from({ length: 25 }, (_, index) => index + 1))(
  "no nodes overlap, and links run down from node to node, in graph %i",
  (seed) => {
    const sketch = randomSketch(seed, seed * 6);
    const { corners, routes, width, height } = layOut(sketch);
    const boxes = corners.map(({ x, y }, node) => ({
      x,
      y,
      right: x + sketch.nodes[node]!.width,
      bottom: y + sketch.nodes[node]!.height,
    }));

    expect(
      boxes.filter((a) =>
        boxes.some((b) => a !== b && a.x < b.right && b.x < a.right && a.y < b.bottom && b.y < a.bottom),
      ),
    ).toEqual([]);
    expect(boxes.filter((box) => !(box.x >= 0 && box.y >= 0 && box.right <= width && box.bottom <= height))).toEqual(
      [],
    );
    sketch.links.forEach(({ from, to }, link) => {
      const { points } = routes[link]!;
      const heights = points.filter((_, index) => index % 2);
      expect(heights).toEqual(heights.toSorted((a, b) => a - b));
      expect([heights[0], heights.at(-1)]).toEqual([boxes[from]!.bottom, boxes[to]!.y]);
      expect(points.at(-2)! > boxes[to]!.x && points.at(-2)! < boxes[to]!.right).toBe(true);
    });
  },
);

const chain = (size: number): Sketch => ({
  nodes: Array.from({ length: size }, () => ({ width: 100, height: 30 })),
  links: Array.from({ length: size - 1 }, (_, from) => ({ from, to: from + 1 })),
});

test("a residual network of 20,000 operators keeps a straight spine", () => {
  const sketch = chain(20_000);
  for (let from = 0; from < 19_990; from += 5) sketch.links.push({ from, to: from + 5 });
  const { corners, routes } = layOut(sketch);

  expect(new Set(corners.map(({ x }) => x)).size).toBe(1);
  expect(routes.every(({ routed }) => routed)).toBe(true);
});

test("a training program's longest links go without lanes", () => {
  const sketch = chain(3000);
  for (let from = 0; from < 1499; from++) sketch.links.push({ from, to: 2999 - from });
  const { routes } = layOut(sketch);

  expect([routes[0], routes[2999], routes.at(-1)].map((route) => route?.routed)).toEqual([true, false, true]);
});

test("an empty block has no size", () => {
  expect(layOut({ nodes: [], links: [] })).toEqual({ width: 0, height: 0, corners: [], routes: [] });
});
