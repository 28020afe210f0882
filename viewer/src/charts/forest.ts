import * as Plot from "@observablehq/plot";
import { formatInterval, formatValue } from "../../../src/report/tables/numbers.js";
import { groupBy } from "../../../src/support/collections.js";
import type { Look } from "../theme.js";
import { type Axis, type Canvas, draw, scaleOf, sideLabels, widest } from "./canvas.js";

export interface Estimate {
  /** Those with the same label stand together, and a legend gives their series. */
  label: string;
  series?: string;
  look: Look;
  value: number;
  low?: number;
  high?: number;
  href?: string;
}

const LINE = 14;
const GAP = 12;
/** A narrower chart leaves out the text of the intervals. */
const ROOM_FOR_INTERVALS = 560;

/** Values with their intervals, one a line. A difference whose interval holds zero is hollow. */
export function forest(canvas: Canvas, axis: Axis, estimates: Estimate[]): Element {
  const { theme, width, linked } = canvas;
  const groups = [...groupBy(estimates, ({ label }) => label)];
  let top = 0;
  const bands = groups.map(([text, group]) => {
    const start = top;
    top += GAP + LINE * Math.max(group.length, text.split("\n").length);
    return { text, end: top, y: (start + top) / 2, group };
  });
  const points = bands.flatMap(({ y, group }) =>
    group.map((it, index) => ({
      ...it,
      ...it.look,
      y: y + LINE * (index - (group.length - 1) / 2),
      number: formatValue(it.value, axis),
      interval: width < ROOM_FOR_INTERVALS ? "" : formatInterval(it, axis),
      fill: axis.signed && (it.low ?? 0) <= 0 && (it.high ?? 0) >= 0 ? theme.paper : it.look.colour,
    })),
  );
  const labels = sideLabels(canvas, bands);
  const numbers = 16 + widest(points.map(({ number }) => number));
  // Scores of nothing but zeros have a long interval, which would squeeze small scores together.
  const scaled = axis.unit === "score" && !axis.signed ? points.filter(({ value }) => value > 0) : points;
  const ends = [0, ...scaled.flatMap(({ value, low = value, high = value }) => [low, high])];
  const least = Math.min(...ends);
  const most = Math.max(...ends);
  const marginRight = numbers + 8 + widest(points.map(({ interval }) => interval));
  const ticks = Math.max(2, Math.min(6, (width - labels.width - marginRight) / 60));
  const beside = { y: "y", frameAnchor: "right" } as const;
  return draw(canvas, {
    innerHeight: top,
    marginLeft: labels.width,
    marginRight,
    keys: [...groupBy(points, ({ series }) => series)].flatMap(([name, [{ look }]]) =>
      name ? [{ name, ...look }] : [],
    ),
    x: { ...scaleOf(axis), domain: [least, most > least ? most : 1], nice: ticks, ticks, grid: true, inset: 6 },
    y: { domain: [top, 0], axis: null },
    marks: [
      Plot.ruleY(points.length > bands.length ? bands.slice(0, -1) : [], { y: "end", strokeOpacity: 0.15 }),
      Plot.ruleY([top]),
      axis.signed ? Plot.ruleX([0], { strokeDasharray: "3,3" }) : null,
      Plot.ruleY(points, { y: "y", x1: "low", x2: "high", stroke: "colour", strokeWidth: 1.6, clip: true }),
      Plot.dot(points, {
        x: "value",
        y: "y",
        r: 3.6,
        symbol: "symbol",
        fill: "fill",
        stroke: "colour",
        href: linked ? "href" : undefined,
      }),
      labels.mark,
      Plot.text(points, { ...beside, text: "number", textAnchor: "end", dx: numbers }),
      Plot.text(points, { ...beside, text: "interval", textAnchor: "start", dx: numbers + 6, fill: theme.muted }),
    ],
  });
}
