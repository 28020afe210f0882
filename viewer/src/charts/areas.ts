import * as Plot from "@observablehq/plot";
import { formatValue } from "../../../src/report/tables/numbers.js";
import { LIGHT } from "../theme.js";
import { type Axis, type Canvas, draw, fitted, scaleOf, sideLabels, widest } from "./canvas.js";

const LINE = 26;

export interface Patch {
  row: number;
  column: number;
  value: number;
  href?: string;
}

export interface Matrix {
  rows: string[];
  columns: string[];
  patches: Patch[];
}

const rowLabels = (canvas: Canvas, rows: string[]): ReturnType<typeof sideLabels> =>
  sideLabels(
    canvas,
    rows.map((text, row) => ({ text, y: row + 0.5 })),
  );

const inRows = { y1: "row", y2: ({ row }: Patch) => row + 1 };

/** A bar for each row, divided into the columns' shares. */
export function stackedBars(canvas: Canvas, { rows, columns, patches }: Matrix, colours: string[]): Element {
  const labels = rowLabels(canvas, rows);
  const filled = rows.map(() => 0);
  const parts = patches
    .filter(({ value }) => value > 0)
    .map((patch) => {
      const from = filled[patch.row] ?? 0;
      filled[patch.row] = from + patch.value;
      return { ...patch, from, to: from + patch.value, colour: colours[patch.column] };
    });
  const roomy = parts.filter(({ value }) => value * (canvas.width - labels.width) > 34);
  return draw(canvas, {
    innerHeight: LINE * rows.length,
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

const transposed = ({ rows, columns, patches }: Matrix): Matrix => ({
  rows: columns,
  columns: rows,
  patches: patches.map((patch) => ({ ...patch, row: patch.column, column: patch.row })),
});

/** For more values than have room for a line each. The longer names go down the side. */
export function heatMap(canvas: Canvas, axis: Axis, matrix: Matrix): Element {
  const { rows, columns, patches } = widest(matrix.columns) > widest(matrix.rows) ? transposed(matrix) : matrix;
  const labels = rowLabels(canvas, rows);
  const headings = columns.map((text) => fitted(text, 210));
  const longest = widest(headings);
  const slanted = (longest + 8) * columns.length > canvas.width - labels.width;
  const marginRight = slanted ? Math.min(0.25 * canvas.width, 0.6 * longest) : 0;
  const roomy = (canvas.width - labels.width - marginRight) / columns.length > 34;
  const shade = Plot.scale({
    color: { domain: [0, Math.max(...patches.map(({ value }) => value)) || 1], range: canvas.theme.ramp },
  });
  const middle = { x: ({ column }: Patch) => column + 0.5, y: ({ row }: Patch) => row + 0.5 };
  return draw(canvas, {
    innerHeight: LINE * rows.length,
    marginLeft: labels.width,
    marginRight,
    marginTop: slanted ? 20 + 0.77 * longest : 20,
    marginBottom: 28,
    x: { domain: [0, columns.length], axis: null },
    y: { domain: [rows.length, 0], axis: null },
    marks: [
      Plot.rect(patches, {
        ...inRows,
        x1: "column",
        x2: ({ column }: Patch) => column + 1,
        inset: 1,
        fill: ({ value }) => shade.apply(value),
        title: ({ value }) => formatValue(value, axis),
        href: canvas.linked ? "href" : undefined,
      }),
      Plot.text(roomy ? patches : [], {
        ...middle,
        pointerEvents: "none",
        text: ({ value }) => formatValue(value, axis).replace("%", ""),
      }),
      Plot.text(headings, {
        x: (_, at) => at + 0.5,
        frameAnchor: "top",
        lineAnchor: "middle",
        ...(slanted && { textAnchor: "start", rotate: -50 }),
        dy: -8,
      }),
      Plot.text([scaleOf(axis).label], { frameAnchor: "bottom", dy: 20 }),
      labels.mark,
    ],
  });
}
