import * as Plot from "@observablehq/plot";
import type { Look } from "../theme.js";
import { type Axis, type Canvas, draw, fitted, scaleOf } from "./canvas.js";

export interface Point {
  x: number;
  y: number;
  low?: number;
  high?: number;
}

export interface Series {
  name: string;
  look: Look;
  points: Point[];
  href?: string;
}

interface Axes {
  x: Plot.ScaleOptions;
  y: Axis & Pick<Plot.ScaleOptions, "zero">;
  height?: number;
}

const across = { labelAnchor: "center", labelArrow: "none" } as const;

function frame(canvas: Canvas, { x, y, height }: Axes, named: Series[], marks: Plot.Markish[]): Element {
  const flat = named.length > 0 && named.every(({ points }) => points.every((it) => it.y === 0 && !it.high));
  return draw(canvas, {
    innerHeight: height ?? Math.min(280, 0.6 * canvas.width),
    marginLeft: 60,
    marginTop: 18,
    keys: named.flatMap(({ name, look }) => (name ? [{ name, ...look }] : [])),
    x: { ...across, ticks: Math.min(8, canvas.width / 80), ...x },
    y: {
      ...scaleOf(y),
      ...(flat && { domain: [0, 1] }),
      zero: y.zero ?? true,
      nice: 5,
      ticks: 5,
      grid: true,
      insetBottom: 6,
    },
    marks: [Plot.frame({ anchor: "bottom" }), ...marks],
  });
}

const dots = ({ linked }: Canvas, { look, href }: Series, points: Point[], r = 4): Plot.Markish =>
  Plot.dot(points, {
    x: "x",
    y: "y",
    r,
    fill: look.colour,
    symbol: look.symbol,
    href: linked && href ? () => href : undefined,
  });

const whiskers = ({ look, points }: Series): Plot.Markish =>
  Plot.ruleX(points, { x: "x", y1: "low", y2: "high", stroke: look.colour, strokeOpacity: 0.6 });

const MAX_DOTS = 40;

/** `steps` is for values that hold until the next one. */
export function lines(canvas: Canvas, axes: Axes, all: Series[], steps = false): Element {
  const marks = all.flatMap((series) => {
    const { look, points } = series;
    const stroke = { stroke: look.colour, strokeWidth: 1.8, strokeDasharray: look.dashed ? "5,3" : undefined };
    return [
      Plot.line(points, { x: "x", y: "y", curve: steps ? "step-after" : "linear", ...stroke }),
      dots(canvas, series, points.length > MAX_DOTS ? points.slice(-1) : points),
    ];
  });
  return frame(canvas, axes, all, marks);
}

export interface Band extends Omit<Series, "points"> {
  /** `y` is null where only the band is known. */
  points: (Omit<Point, "y"> & { y: number | null })[];
}

/** A line through each series' known points, over the band of its intervals. */
export function bands(canvas: Canvas, axes: Axes, all: Band[]): Element {
  const known = all.map((series) => ({
    ...series,
    points: series.points.flatMap(({ y, ...point }) => (y === null ? [] : [{ ...point, y }])),
  }));
  const areas = all.map(({ look, points }) =>
    Plot.areaY(points, { x: "x", y1: "low", y2: "high", fill: look.colour, fillOpacity: 0.1 }),
  );
  const strokes = all.map(({ look, points }) =>
    Plot.line(points, { x: "x", y: "y", stroke: look.colour, strokeWidth: 1.8 }),
  );
  // A point between two unknown ones has no line.
  const marks = known.map((series) => dots(canvas, series, series.points, 2.5));
  return frame(canvas, axes, known, [...areas, ...strokes, ...marks]);
}

/** `levels` are baselines, which cost nothing. A line joins the points that nothing cheaper beats. */
export function scatter(canvas: Canvas, axes: Axes, all: Series[], levels: { name: string; y: number }[]): Element {
  const { muted } = canvas.theme;
  const frontier: Point[] = [];
  for (const point of all.flatMap(({ points }) => points).sort((a, b) => a.x - b.x || b.y - a.y))
    if (point.y > (frontier.at(-1)?.y ?? -1)) frontier.push(point);
  return frame(canvas, axes, all, [
    Plot.ruleY(levels, { y: "y", stroke: muted, strokeDasharray: "5,3" }),
    Plot.text(levels, {
      y: "y",
      frameAnchor: "left",
      textAnchor: "start",
      dx: 4,
      dy: -8,
      fill: muted,
      text: ({ name }) => fitted(name, canvas.width / 3),
    }),
    Plot.line(frontier, { x: "x", y: "y", curve: "step-after", strokeOpacity: 0.25, strokeWidth: 1 }),
    ...all.flatMap((series) => [whiskers(series), dots(canvas, series, series.points)]),
  ]);
}
