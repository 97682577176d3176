import type { Operator } from "@/api/types";
import { millis } from "@/lib/format";
import { fade, type Palette } from "@/lib/theme";
import type { Cut } from "./cut";
import type { Layout } from "./layout";
import type { Scene, SceneNode, Subject } from "./scene";

/** The graph's origin on the screen, and its magnification. */
export interface Camera {
  x: number;
  y: number;
  scale: number;
}

/** What is shown over the plain graph. */
export interface Marks {
  selected?: Subject;
  times?: Map<Operator, number>;
  /** With this, everything else is faded. */
  kept?: Set<Subject>;
  cut?: Cut;
  missing?: string[];
}

export interface Drawing {
  scene: Scene;
  layout: Layout;
  marks: Marks;
  palette: Palette;
}

/** Below these magnifications, text could not be read and is not drawn. */
const TITLES_FROM = 0.35;
const DETAILS_FROM = 0.55;
const FADED = 0.32;
const STUB = 18;
const FONT = '"Inter Variable", system-ui, sans-serif';

/** Gives each node its colour, and how strongly to tint it. */
export function colouring({ scene, marks: { times, missing }, palette }: Drawing) {
  const timeOf = ({ subject }: SceneNode) => (typeof subject === "number" ? 0 : (times?.get(subject) ?? 0));
  const slowest = times ? scene.nodes.reduce((most, node) => Math.max(most, timeOf(node)), 1) : 1;
  return (node: SceneNode) => {
    if (typeof node.subject === "number") return { colour: palette[node.colour], tint: 0.18, time: 0 };
    if (missing?.includes(node.subject.type)) return { colour: palette.red, tint: 0.45, time: 0 };
    if (!times) return { colour: palette[node.colour], tint: 0.1, time: 0 };
    const time = timeOf(node);
    const heat = time / slowest;
    return {
      colour: heat > 0.5 ? palette.red : heat > 0.05 ? palette.amber : palette.grey,
      tint: 0.04 + heat * 0.46,
      time,
    };
  };
}

/** Draws the part of the graph that a view of this size shows. */
export function paint(pen: CanvasRenderingContext2D, drawing: Drawing, camera: Camera, width: number, height: number) {
  const { scene, layout, marks } = drawing;
  const margin = 160;
  const [left, top] = [-camera.x / camera.scale - margin, -camera.y / camera.scale - margin];
  const [right, bottom] = [left + width / camera.scale + 2 * margin, top + height / camera.scale + 2 * margin];
  pen.translate(camera.x, camera.y);
  pen.scale(camera.scale, camera.scale);
  pen.textBaseline = "middle";

  const links = [...scene.links.keys()].filter((link) => {
    const { points } = layout.routes[link]!;
    return points[1]! < bottom && points.at(-1)! > top;
  });
  paintLinks(pen, drawing, links, camera.scale);

  const styleOf = colouring(drawing);
  scene.nodes.forEach((node, index) => {
    const { x, y } = layout.corners[index]!;
    if (x > right || y > bottom || x + node.width < left || y + node.height < top) return;
    const style = styleOf(node);
    pen.globalAlpha = marks.kept?.has(node.subject) === false ? FADED : 1;
    if (camera.scale >= TITLES_FROM) return paintNode(pen, drawing, node, x, y, style, camera.scale);
    pen.fillStyle = marks.selected === node.subject ? drawing.palette.text : style.colour;
    pen.fillRect(x, y, Math.max(node.width, 2 / camera.scale), node.height);
  });
  pen.globalAlpha = 1;
  paintCut(pen, drawing, camera.scale);
}

function paintLinks(
  pen: CanvasRenderingContext2D,
  { scene, layout, marks, palette }: Drawing,
  links: number[],
  scale: number,
) {
  const groups = { faded: [] as number[], plain: [] as number[], chosen: [] as number[] };
  for (const link of links) {
    const { from, to, value } = scene.links[link]!;
    const [source, target] = [scene.nodes[from]!.subject, scene.nodes[to]!.subject];
    const chosen = marks.selected === value || marks.selected === source || marks.selected === target;
    groups[
      chosen ? "chosen" : marks.kept?.has(target) === false || marks.kept?.has(value) === false ? "faded" : "plain"
    ].push(link);
  }
  for (const [group, members] of Object.entries(groups)) {
    const chosen = group === "chosen";
    pen.globalAlpha = group === "faded" ? FADED : 1;
    pen.strokeStyle = chosen ? palette.accent : palette.grey;
    // Hairlines are several times cheaper to draw, which matters when thousands are in view.
    pen.lineWidth = (chosen ? 2 : 1) / (scale < TITLES_FROM ? scale * devicePixelRatio : Math.min(1, scale));
    pen.beginPath();
    for (const link of members) trace(pen, layout.routes[link]!, chosen, scale);
    pen.stroke();
  }
  if (scale < DETAILS_FROM) return;

  // A node has one label, that of its most prominent link.
  const labelled = new Set<number>();
  Object.assign(pen, {
    font: `11px ${FONT}`,
    textAlign: "left",
    strokeStyle: palette.page,
    lineWidth: 5,
    lineJoin: "round",
  });
  for (const [group, members] of Object.entries(groups).reverse()) {
    pen.globalAlpha = group === "faded" ? FADED : 1;
    pen.fillStyle = group === "chosen" ? palette.accent : palette.muted;
    for (const link of members) {
      const { from, label } = scene.links[link]!;
      if (labelled.has(from)) continue;
      labelled.add(from);
      const [x, y] = layout.routes[link]!.points as [number, number];
      pen.strokeText(label, x + 8, y + 11);
      pen.fillText(label, x + 8, y + 11);
    }
  }
}

function trace(
  pen: CanvasRenderingContext2D,
  { points, routed }: Layout["routes"][number],
  whole: boolean,
  scale: number,
) {
  const [endX, endY] = points.slice(-2) as [number, number];
  let [x, y] = points as [number, number];
  if (!routed && !whole && scale < TITLES_FROM) return;
  pen.moveTo(x, y);
  if (routed || whole) {
    for (let at = 2; at < points.length; at += 2) {
      const [nextX, nextY] = [points[at]!, points[at + 1]!];
      if (nextX === x || scale < 0.1) pen.lineTo(nextX, nextY);
      else pen.bezierCurveTo(x, (y + nextY) / 2, nextX, (y + nextY) / 2 - 6, nextX, nextY);
      [x, y] = [nextX, nextY];
    }
  } else {
    pen.lineTo(x - STUB, y + STUB);
    pen.moveTo(endX, endY - STUB);
    pen.lineTo(endX, endY);
  }
  if (scale < DETAILS_FROM) return;
  pen.moveTo(endX - 3.5, endY - 5);
  pen.lineTo(endX, endY - 0.5);
  pen.lineTo(endX + 3.5, endY - 5);
}

function paintNode(
  pen: CanvasRenderingContext2D,
  { marks, palette }: Drawing,
  node: SceneNode,
  x: number,
  y: number,
  { colour, tint, time }: ReturnType<ReturnType<typeof colouring>>,
  scale: number,
) {
  const selected = marks.selected === node.subject;
  const port = node.kind !== "operator";
  pen.beginPath();
  pen.roundRect(x, y, node.width, node.height, port ? 15 : 7);
  pen.fillStyle = palette.surface;
  pen.fill();
  pen.fillStyle = fade(colour, tint);
  pen.fill();
  pen.strokeStyle = selected ? palette.accent : fade(colour, 0.7);
  pen.lineWidth = selected ? 2.5 : 1;
  pen.stroke();

  const middle = x + node.width / 2;
  pen.textAlign = "center";
  pen.font = `560 13px ${FONT}`;
  pen.fillStyle = palette.text;
  pen.fillText(node.title, middle, y + 15.5, node.width - 16);
  if (scale < DETAILS_FROM) return;
  pen.font = `11px ${FONT}`;
  pen.fillStyle = tint > 0.2 ? palette.text : palette.muted;
  pen.fillText(node.detail, middle, y + 33, node.width - 16);
  if (!time) return;
  pen.textAlign = "right";
  pen.fillStyle = palette.text;
  pen.fillText(millis(time / 1e6), middle - 8, y + node.height + 11);
}

/** Flags the chosen values under the nodes that make them, at a size that stays readable from afar. */
function paintCut(pen: CanvasRenderingContext2D, { scene, layout, marks: { cut }, palette }: Drawing, scale: number) {
  const flags = [
    ...(cut?.inputs ?? []).map(({ value }) => ({ value, text: "input", colour: palette.blue })),
    ...(cut?.outputs ?? []).map(({ value }) => ({ value, text: "output", colour: palette.accent })),
  ];
  for (const { value, text, colour } of flags) {
    const index = scene.sources.get(value);
    if (index === undefined) continue;
    const [{ x, y }, { width, height }] = [layout.corners[index]!, scene.nodes[index]!];
    pen.save();
    pen.translate(x + width / 2, y + height);
    pen.scale(Math.max(1, 1 / scale), Math.max(1, 1 / scale));
    pen.beginPath();
    pen.roundRect(-58, 3, 52, 18, 9);
    pen.fillStyle = colour;
    pen.fill();
    pen.fillStyle = palette.surface;
    pen.font = `600 11px ${FONT}`;
    pen.textAlign = "center";
    pen.fillText(text, -32, 12.5);
    pen.restore();
  }
}

/** The node at a point of the graph, or else the value of the link that passes within `reach`. */
export function subjectAt({ scene, layout }: Drawing, x: number, y: number, reach: number): Subject | undefined {
  const node = scene.nodes.find(({ width, height }, index) => {
    const corner = layout.corners[index]!;
    return x >= corner.x && x <= corner.x + width && y >= corner.y && y <= corner.y + height;
  });
  if (node) return node.subject;
  let nearest: Subject | undefined;
  scene.links.forEach(({ value, label }, link) => {
    const { points, routed } = layout.routes[link]!;
    const [startX, startY] = points as [number, number];
    if (y < startY || y > points.at(-1)!) return;
    if (y < startY + 20 && x > startX && x < startX + 10 + label.length * 6.3) nearest ??= value;
    for (let at = 2; routed && at < points.length; at += 2) {
      const [x0, y0, x1, y1] = points.slice(at - 2, at + 2) as [number, number, number, number];
      // The curve is close enough to its chord.
      const along = Math.max(
        0,
        Math.min(1, ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2)),
      );
      const distance = Math.hypot(x - x0 - along * (x1 - x0), y - y0 - along * (y1 - y0));
      if (distance < reach) [nearest, reach] = [value, distance];
    }
  });
  return nearest;
}
