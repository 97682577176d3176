import { useEffect, useEffectEvent, useRef, useState } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { fade, usePalette, type Colour } from "@/lib/theme";
import { Card, Swatch } from "@/ui/surfaces";

export interface Line<Point> {
  label: string;
  colour: Colour;
  of: (point: Point) => number | null;
}

interface Props<Point> {
  title: string;
  points: Point[];
  /** How much time the axis spans, however little history there is yet. */
  seconds: number;
  lines: Line<Point>[];
  format: (value: number | null) => string;
  /** The axis reaches at least this high. */
  atLeast?: number;
}

const HEIGHT = 170;
const clock = (seconds: number, style: "short" | "medium") =>
  new Date(seconds * 1000).toLocaleTimeString([], { timeStyle: style, hourCycle: "h23" });

/** Lines over time. The legend gives the figures under the pointer, or else the latest. */
export function Chart<Point extends { time: number }>({
  title,
  points,
  seconds,
  lines,
  format,
  atLeast = 1,
}: Props<Point>) {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const palette = usePalette();
  const [pointed, setPointed] = useState<number | null>(null);

  const options = useEffectEvent((width: number): uPlot.Options => {
    const axis = { stroke: palette.muted, font: '11px "Inter Variable", sans-serif', ticks: { show: false } };
    return {
      width,
      height: HEIGHT,
      padding: [10, 14, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, sync: { key: "monitor" } },
      hooks: { setCursor: [({ cursor }) => setPointed(cursor.idx ?? null)] },
      scales: {
        x: { range: (_, __, last) => [last - seconds, last] },
        y: { range: (_, __, most) => [0, Math.max(atLeast, (most ?? 0) * 1.1)] },
      },
      axes: [
        {
          ...axis,
          size: 24,
          space: 70,
          incrs: [60, 120, 300, 600, 900, 1800],
          grid: { show: false },
          values: (_, ticks) => ticks.map((tick) => clock(tick, "short")),
        },
        {
          ...axis,
          size: 56,
          space: 32,
          grid: { stroke: palette.line, width: 1 },
          values: (_, ticks) => ticks.map(format),
        },
      ],
      series: [
        {},
        ...lines.map(({ colour }) => ({
          stroke: palette[colour],
          fill: fade(palette[colour], lines.length > 2 ? 0.04 : 0.12),
          width: 1.5,
          // A lone figure between two gaps has no line, and needs a dot.
          points: { show: false, size: 4, fill: palette[colour], filter: loneFigures },
        })),
      ],
    };
  });

  useEffect(() => {
    const element = frame.current!;
    const made = (plot.current = new uPlot(options(element.clientWidth), undefined, element));
    const resizing = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      made.destroy();
    };
  }, [palette, seconds, atLeast]);

  useEffect(() => {
    plot.current?.setData([points.map(({ time }) => time / 1000), ...lines.map((line) => points.map(line.of))]);
  }, [points, lines, palette, seconds, atLeast]);

  const point = points[pointed ?? -1] ?? points.at(-1);
  const legend = (
    <ul className="chart-legend small">
      {pointed !== null && point && <li className="muted">{clock(point.time / 1000, "medium")}</li>}
      {lines.map(({ label, colour, of }) => (
        <li key={label}>
          <Swatch colour={colour} />
          <span className="muted">{label}</span>
          {format(point ? of(point) : null)}
        </li>
      ))}
    </ul>
  );
  return (
    <Card flush title={title}>
      <div ref={frame} className="chart" role="img" aria-label={`${title}, over time`} />
      {legend}
    </Card>
  );
}

function loneFigures({ data }: uPlot, series: number): number[] {
  const values = Array.from<number | null | undefined>(data[series] ?? []);
  return [...values.keys()].filter((at) => values[at] != null && values[at - 1] == null && values[at + 1] == null);
}
