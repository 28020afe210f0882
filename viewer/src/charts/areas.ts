import * as Plot from "@observablehq/plot";
import { formatValue } from "../../../src/report/tables/numbers.js";
import { LIGHT } from "../theme.js";
import { type Axis, type Canvas, draw, fitted, scaleOf, sideLabels, widest } from "./canvas.js";

const ROW_HEIGHT = 26;
/** A narrower area has no room for its number. */
const MIN_LABELLED_WIDTH = 34;
const MAX_HEADING_WIDTH = 210;
/** The share of a slanted heading's length that it takes across and upwards. */
const SLANT = { degrees: -50, across: 0.6, up: 0.77 };

export interface MatrixCell {
  row: number;
  column: number;
  value: number;
  href?: string;
}

export interface Matrix {
  rows: string[];
  columns: string[];
  cells: MatrixCell[];
}

const rowLabels = (canvas: Canvas, rows: string[]): ReturnType<typeof sideLabels> =>
  sideLabels(
    canvas,
    rows.map((text, row) => ({ text, y: row + 0.5 })),
  );

const inRows = { y1: "row", y2: ({ row }: MatrixCell) => row + 1 };

/** A bar for each row, divided into the columns' shares. */
export function stackedBars(canvas: Canvas, { rows, columns, cells }: Matrix, colours: string[]): Element {
  const labels = rowLabels(canvas, rows);
  const filled = rows.map(() => 0);
  const parts = cells
    .filter(({ value }) => value > 0)
    .map((cell) => {
      const from = filled[cell.row] ?? 0;
      filled[cell.row] = from + cell.value;
      return { ...cell, from, to: from + cell.value, colour: colours[cell.column] };
    });
  const roomy = parts.filter(({ value }) => value * (canvas.width - labels.width) > MIN_LABELLED_WIDTH);
  return draw(canvas, {
    innerHeight: ROW_HEIGHT * rows.length,
    marginLeft: labels.width,
    keys: columns.map((name, index) => ({ name, colour: colours[index] ?? "", symbol: "square" })),
    x: { ...scaleOf({ label: "Share of graded trials", unit: "share" }), domain: [0, 1], ticks: 5 },
    y: { domain: [rows.length, 0], axis: null },
    marks: [
      Plot.rect(parts, {
        ...inRows,
        x1: "from",
        x2: "to",
        fill: "colour",
        insetTop: 3,
        insetBottom: 3,
        insetRight: 1,
        href: canvas.linked ? "href" : undefined,
      }),
      Plot.text(roomy, {
        x: ({ from, to }) => (from + to) / 2,
        y: ({ row }) => row + 0.5,
        text: ({ value }) => formatValue(value, { unit: "share" }).replace("%", ""),
        fill: LIGHT.ink,
        pointerEvents: "none",
      }),
      labels.mark,
    ],
  });
}

const transposed = ({ rows, columns, cells }: Matrix): Matrix => ({
  rows: columns,
  columns: rows,
  cells: cells.map((cell) => ({ ...cell, row: cell.column, column: cell.row })),
});

/** A heat map is for more values than have room for a line each. The longer names go down the side. */
export function heatMap(canvas: Canvas, axis: Axis, matrix: Matrix): Element {
  const { rows, columns, cells } = widest(matrix.columns) > widest(matrix.rows) ? transposed(matrix) : matrix;
  const labels = rowLabels(canvas, rows);
  const headings = columns.map((text) => fitted(text, MAX_HEADING_WIDTH));
  const longest = widest(headings);
  const slanted = (longest + 8) * columns.length > canvas.width - labels.width;
  const marginRight = slanted ? Math.min(0.25 * canvas.width, SLANT.across * longest) : 0;
  const roomy = (canvas.width - labels.width - marginRight) / columns.length > MIN_LABELLED_WIDTH;
  const shade = Plot.scale({
    color: { domain: [0, Math.max(...cells.map(({ value }) => value)) || 1], range: canvas.theme.ramp },
  });
  const middle = { x: ({ column }: MatrixCell) => column + 0.5, y: ({ row }: MatrixCell) => row + 0.5 };
  return draw(canvas, {
    innerHeight: ROW_HEIGHT * rows.length,
    marginLeft: labels.width,
    marginRight,
    marginTop: slanted ? 20 + SLANT.up * longest : 20,
    marginBottom: 28,
    x: { domain: [0, columns.length], axis: null },
    y: { domain: [rows.length, 0], axis: null },
    marks: [
      Plot.rect(cells, {
        ...inRows,
        x1: "column",
        x2: ({ column }: MatrixCell) => column + 1,
        inset: 1,
        fill: ({ value }) => shade.apply(value),
        title: ({ value }) => formatValue(value, axis),
        href: canvas.linked ? "href" : undefined,
      }),
      Plot.text(roomy ? cells : [], {
        ...middle,
        pointerEvents: "none",
        text: ({ value }) => formatValue(value, axis).replace("%", ""),
      }),
      Plot.text(headings, {
        x: (_, at) => at + 0.5,
        frameAnchor: "top",
        lineAnchor: "middle",
        ...(slanted && { textAnchor: "start", rotate: SLANT.degrees }),
        dy: -8,
      }),
      Plot.text([scaleOf(axis).label], { frameAnchor: "bottom", dy: 20 }),
      labels.mark,
    ],
  });
}
