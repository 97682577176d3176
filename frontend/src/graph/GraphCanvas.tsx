import { useEffect, useEffectEvent, useMemo, useRef, type KeyboardEvent } from "react";
import { usePalette } from "@/lib/theme";
import { IconButton } from "@/ui/controls";
import type { Layout } from "./layout";
import type { Marks } from "./paint";
import { nodeOf, type Scene, type Subject } from "./scene";
import { Viewport } from "./viewport";

interface Props {
  scene: Scene;
  layout: Layout;
  marks: Marks;
  /** Each new one is brought into view. */
  focus?: { subject: Subject };
  onSelect: (subject: Subject | undefined, reveal: boolean) => void;
}

const ARROWS: Record<string, [number, number]> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};

export function GraphCanvas({ scene, layout, marks, focus, onSelect }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const strip = useRef<HTMLCanvasElement>(null);
  const viewport = useRef<Viewport>(null);
  const palette = usePalette();
  const drawing = useMemo(() => ({ scene, layout, marks, palette }), [scene, layout, marks, palette]);

  const current = useEffectEvent(() => drawing);
  const pick = useEffectEvent((subject: Subject | undefined) => onSelect(subject, false));
  useEffect(() => {
    const opened = (viewport.current = new Viewport(canvas.current!, strip.current!, current(), pick));
    return () => opened.close();
  }, [layout]);
  useEffect(() => viewport.current?.show(drawing), [drawing]);
  useEffect(() => {
    const node = nodeOf(scene, focus?.subject);
    if (node !== undefined) viewport.current?.reveal(node);
  }, [scene, focus]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow && event.shiftKey) viewport.current?.pan(-80 * arrow[0], -80 * arrow[1]);
    else if (arrow) onSelect(neighbour(scene, layout, marks.selected, ...arrow), true);
    else if (event.key === "Home" || event.key === "End")
      onSelect(scene.nodes.at(event.key === "Home" ? 0 : -1)?.subject, true);
    else if (event.key === "+" || event.key === "=") viewport.current?.zoom(1.3);
    else if (event.key === "-") viewport.current?.zoom(1 / 1.3);
    else if (event.key === "0") viewport.current?.fit();
    else if (event.key === "Escape") onSelect(undefined, false);
    else return;
    event.preventDefault();
  };

  return (
    <>
      <div
        className="graph-canvas"
        role="application"
        tabIndex={0}
        onKeyDown={onKeyDown}
        aria-label="Graph. The arrow keys walk it, or pan with Shift. Plus and minus zoom, and 0 fits."
      >
        <canvas ref={canvas} />
      </div>
      <canvas ref={strip} className="graph-strip" />
      <div className="graph-zoom">
        <IconButton icon="plus" label="Zoom in" onClick={() => viewport.current?.zoom(1.3)} />
        <IconButton icon="minus" label="Zoom out" onClick={() => viewport.current?.zoom(1 / 1.3)} />
        <IconButton icon="fit" label="Fit the whole graph" onClick={() => viewport.current?.fit()} />
      </div>
    </>
  );
}

/** Up and down follow the shortest link. Left and right stay in the row. */
function neighbour(scene: Scene, { corners }: Layout, subject: Subject | undefined, dx: number, dy: number) {
  const here = nodeOf(scene, subject);
  if (here === undefined) return scene.nodes[0]?.subject;
  const { x, y } = corners[here]!;
  const candidates = dy
    ? scene.links.flatMap(({ from, to }) => (dy > 0 ? (from === here ? to : []) : to === here ? from : []))
    : [...corners.keys()].filter((node) => corners[node]!.y === y && (corners[node]!.x - x) * dx > 0);
  const distance = (node: number) => Math.abs(corners[node]!.x - x) + 10 * Math.abs(corners[node]!.y - y);
  return scene.nodes[candidates.sort((a, b) => distance(a) - distance(b))[0] ?? here]!.subject;
}
