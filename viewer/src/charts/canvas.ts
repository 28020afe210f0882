// What all charts share. Each is one SVG with its legend inside, so that it can be saved as it is.
import * as Plot from "@observablehq/plot";
import { oneLine } from "../../../src/report/formats/text.js";
import type { Column } from "../../../src/report/tables/table.js";
import type { Look, Theme } from "../theme.js";

export interface Canvas {
  theme: Theme;
  width: number;
  /** Whether marks lead to their trials. */
  linked: boolean;
}

export type Chart = (canvas: Canvas) => Element;
export type Axis = Pick<Column, "label" | "unit" | "signed">;
export type Key = Pick<Look, "colour" | "symbol"> & { name: string };

const FONT = { size: 12, family: 'Helvetica, Arial, "Liberation Sans", sans-serif' };
const ruler = document.createElement("canvas").getContext("2d");
if (ruler) ruler.font = `${FONT.size}px ${FONT.family}`;

export const widthOf = (text: string): number => ruler?.measureText(text).width ?? 7 * text.length;
export const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);

const MAX_LETTERS = 200;

/** Shortens a text to fit `width`. It cuts the middle, since names tend to differ at their ends. */
export function fitted(text: string, width: number): string {
  const letters = [...oneLine(text)];
  let shown = letters.join("");
  for (let kept = Math.min(letters.length - 1, MAX_LETTERS); kept > 2 && widthOf(shown) > width; kept--) {
    const headLength = Math.floor(kept / 3);
    const head = letters.slice(0, headLength).join("");
    const tail = letters.slice(headLength - kept).join("");
    shown = `${head}…${tail}`;
  }
  return shown;
}

/** The scale of a figure: shares are in percent, and their differences in points. */
export function scaleOf({ label, unit, signed }: Axis): Plot.ScaleOptions {
  const isShare = unit === "share";
  const shareSuffix = signed ? " (percentage points)" : " (%)";
  const suffix = isShare ? shareSuffix : "";
  const tickFormat = (value: number): string => {
    const scaled = isShare ? 100 * value : value;
    return String(Number(scaled.toPrecision(6))).replace("-", "−");
  };
  return { label: `${label}${suffix}`, labelAnchor: "center", labelArrow: "none", tickFormat };
}

const LEGEND_LINE = 19;

function legendOf(keys: Key[], width: number, left: number): { marks: Plot.Markish[]; height: number } {
  let x = left;
  let y = LEGEND_LINE / 2;
  const placed = keys.map((key) => {
    const name = fitted(key.name, width - left - 20);
    if (x > left && x + 16 + widthOf(name) > width) {
      x = left;
      y += LEGEND_LINE;
    }
    const place = { ...key, name, x, y };
    x += 32 + widthOf(name);
    return place;
  });
  type Placed = (typeof placed)[number];
  const at = (dx: number) => ({
    x: { value: (it: Placed) => it.x + dx, scale: null },
    y: { value: (it: Placed) => it.y, scale: null },
  });
  const marks = [
    Plot.dot(placed, { ...at(6), fill: "colour", symbol: "symbol", r: 4.5 }),
    Plot.text(placed, { ...at(16), text: "name", textAnchor: "start" }),
  ];
  return { marks, height: keys.length === 0 ? 0 : y + LEGEND_LINE };
}

/** `innerHeight` is that of the frame, without margins and legend. */
export function draw(
  { theme, width }: Canvas,
  { innerHeight, keys = [], ...options }: Plot.PlotOptions & { innerHeight: number; keys?: Key[] },
): Element {
  const { marginLeft = 56, marginTop = 8, marginBottom = 44, marks = [] } = options;
  const fitsBeside = widest(keys.map(({ name }) => name)) + 20 < width - marginLeft && marginLeft < width / 4;
  const legend = legendOf(keys, width, fitsBeside ? marginLeft - 6 : 0);
  const svg = Plot.plot({
    color: { type: "identity" },
    symbol: { type: "identity" },
    marginRight: 16,
    ...options,
    x: { labelOffset: marginBottom - 4, ...options.x },
    width,
    marginLeft,
    marginBottom,
    marginTop: marginTop + legend.height,
    height: marginTop + legend.height + innerHeight + marginBottom,
    marks: [...marks, ...legend.marks],
  });
  // Editors and LaTeX's converters read attributes, and not always styles.
  svg.setAttribute("color", theme.ink);
  svg.setAttribute("font-family", FONT.family);
  svg.setAttribute("font-size", String(FONT.size));
  return svg;
}

/** The most of a chart's width that the names at its side may take. */
const MAX_LABEL_SHARE = 0.46;

/** Names down the left side, at the given heights. A name can have several lines. */
export function sideLabels(
  canvas: Canvas,
  labels: { text: string; y: number }[],
): { width: number; mark: Plot.Markish } {
  const shown = labels.map(({ text, y }) => ({
    y,
    text: text
      .split("\n")
      .map((line) => fitted(line, MAX_LABEL_SHARE * canvas.width))
      .join("\n"),
  }));
  const mark = Plot.text(shown, {
    y: "y",
    text: "text",
    frameAnchor: "left",
    textAnchor: "end",
    dx: -10,
    lineHeight: 1.15,
  });
  return { width: Math.ceil(widest(shown.flatMap(({ text }) => text.split("\n")))) + 14, mark };
}
