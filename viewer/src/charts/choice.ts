// Which chart goes with which of the report's tables.
import type { BudgetPoint } from "../../../src/report/analysis/budgets.js";
import type { Analysed } from "../../../src/report/analysis/report.js";
import type { Spending } from "../../../src/report/analysis/rows.js";
import type { BudgetUnit } from "../../../src/report/analysis/tracks.js";
import type { Selection } from "../../../src/report/selection.js";
import { measureOf, trialsOfRow } from "../../../src/report/tables/common.js";
import type { Table, TableCell } from "../../../src/report/tables/table.js";
import { trialsAddress } from "../address.js";
import type { Scope } from "../scope.js";
import { type Look, lookOf, outcomeColour, seriesLook, type Theme } from "../theme.js";
import { heatMap, type Matrix, stackedBars } from "./areas.js";
import type { Axis, Chart } from "./canvas.js";
import { type Estimate, forest } from "./forest.js";
import { type Band, bands, lines, scatter } from "./lines.js";

/** Past these, a chart of intervals gives way to a heat map. */
const MAX_FOREST = { lines: 48, series: 7 };
/** Two names that are longer than this together go on two lines. */
const LONGEST_PAIR = 36;

const EXPENSES: { label: string; of(spent: Spending): number | null }[] = [
  { label: "Cost of a trial (US$)", of: ({ dollars }) => dollars },
  { label: "Tokens of a trial", of: ({ inputTokens, outputTokens }) => inputTokens + outputTokens },
  { label: "Time of a trial (s)", of: ({ seconds }) => seconds },
];

const BUDGET_LABELS: Record<BudgetUnit, string> = {
  tokens: "Budget of a trial (tokens)",
  dollars: "Budget of a trial (US$)",
  turns: "Budget of a trial (turns)",
};

/** Costs go on a logarithmic axis where the highest is more than this many times the lowest. */
const LOG_SCALE_RATIO = 20;

function timeUnitFor(longestSeconds: number): { name: string; seconds: number } {
  if (longestSeconds >= 2 * 3600) return { name: "h", seconds: 3600 };
  if (longestSeconds >= 2 * 60) return { name: "min", seconds: 60 };
  return { name: "s", seconds: 1 };
}

function banded({ budget, value, least, most, low, high, clusters }: BudgetPoint): Band["points"][number] {
  // One reward says nothing of how rewards vary, and the long interval of nothing but zeros would squeeze small scores together.
  const hasInterval = clusters !== 1 && value !== 0;
  return { x: budget, y: value, ...(hasInterval ? { low, high } : { low: least, high: most }) };
}

/** Makes the chart for each of the report's tables. A method gives undefined where there is nothing to draw. */
export class Charts {
  constructor(
    private readonly scope: Scope,
    private readonly analysed: Analysed,
  ) {}

  private get headline(): Axis {
    const { kind } = this.analysed.board;
    return measureOf(kind, kind.rankedBy);
  }

  private link(where: Selection = {}): string {
    return trialsAddress(this.scope.place, where);
  }

  private look(theme: Theme, name: string): Look {
    return lookOf(theme, this.scope.whole, name);
  }

  /** One column of a table. `describe` gives each line's label and look. */
  private column(
    { columns, rows }: Table,
    key: string,
    label: string,
    describe: (row: TableCell[], theme: Theme, index: number) => Pick<Estimate, "label" | "series" | "look">,
  ): Chart | undefined {
    const at = columns.findIndex((column) => column.key === key);
    const own = columns[at];
    if (!own || !rows.some((row) => typeof row[at]?.value === "number")) return undefined;
    return (canvas) =>
      forest(
        canvas,
        { ...own, label },
        rows.flatMap((row, index) => {
          const { value, low, high, where } = row[at] ?? {};
          if (typeof value !== "number") return [];
          return [{ value, low, high, href: this.link(where), ...describe(row, canvas.theme, index) }];
        }),
      );
  }

  private matrix({ columns, rows }: Table): Matrix {
    return {
      rows: rows.map(([first]) => String(first?.value)),
      columns: columns.slice(1).map(({ label }) => label),
      cells: rows.flatMap(([, ...values], row) =>
        values.flatMap(({ value, low, high, where }, column) =>
          typeof value === "number" ? [{ row, column, value, low, high, href: this.link(where) }] : [],
        ),
      ),
    };
  }

  ranking(table: Table): Chart | undefined {
    return this.column(table, this.analysed.board.kind.rankedBy, this.headline.label, (_, theme, index) => {
      const label = this.analysed.rows[index]?.name ?? "";
      return { label, look: this.look(theme, label) };
    });
  }

  differences(table: Table): Chart | undefined {
    const isLong = table.rows.some(([first, second]) => `${first?.value}${second?.value}`.length > LONGEST_PAIR);
    return this.column(table, "difference", "Difference", ([first, second], theme) => ({
      label: `${first?.value}${isLong ? "\n" : " "}− ${second?.value}`,
      look: { ...this.look(theme, String(first?.value)), symbol: "circle" },
    }));
  }

  gains(table: Table): Chart | undefined {
    return this.column(table, "gain", "Gain", ([name], theme) => ({
      label: String(name?.value),
      look: seriesLook(theme, 0),
    }));
  }

  outcomes(table: Table): Chart {
    const matrix = this.matrix(table);
    const colours = matrix.columns.map((outcome) => outcomeColour(this.scope.outcomes, outcome) ?? "");
    return (canvas) => stackedBars(canvas, matrix, colours);
  }

  /** Charts a table with a line for each value of a factor and each group of contestants. */
  factor(table: Table): Chart | undefined {
    const values = [...new Set(table.rows.map(([value]) => value?.value))];
    return this.column(table, this.analysed.board.kind.rankedBy, this.headline.label, ([value, name], theme) => ({
      label: String(name?.value),
      series: String(value?.value),
      look: seriesLook(theme, values.indexOf(value?.value)),
    }));
  }

  /** Charts a table with a line for each value of a facet, and a column for each contestant. */
  facet(table: Table): Chart | undefined {
    const matrix = this.matrix(table);
    if (matrix.cells.length === 0) return undefined;
    if (matrix.cells.length > MAX_FOREST.lines || matrix.columns.length > MAX_FOREST.series)
      return (canvas) => heatMap(canvas, this.headline, matrix);
    return (canvas) =>
      forest(
        canvas,
        this.headline,
        matrix.cells.map((cell) => {
          const series = matrix.columns[cell.column] ?? "";
          return { ...cell, label: matrix.rows[cell.row] ?? "", series, look: this.look(canvas.theme, series) };
        }),
      );
  }

  passAtK(): Chart {
    const rows = this.analysed.rows.filter(({ passAtK }) => passAtK.length > 0);
    const ticks = [...new Set(rows.flatMap(({ passAtK }) => passAtK.map(({ k }) => k)))];
    const x = { label: "Samples (k)", type: "log", ticks, tickFormat: String, inset: 12 } as const;
    return (canvas) =>
      lines(
        canvas,
        { x, y: { label: "pass@k", unit: "share" } },
        rows.map((row) => ({
          name: row.name,
          look: this.look(canvas.theme, row.name),
          href: this.link(trialsOfRow(row)),
          points: row.passAtK.map(({ k, value }) => ({ x: k, y: value })),
        })),
      );
  }

  /** Charts the kind's series with this index. */
  progress(index: number): Chart | undefined {
    const { kind, progress } = this.analysed.board;
    const series = kind.series[index];
    if (!series) return undefined;
    const longest = Math.max(...progress.map(({ seconds }) => seconds.at(-1) ?? 0));
    const unit = timeUnitFor(longest);
    return (canvas) =>
      lines(
        canvas,
        { x: { label: `Time (${unit.name})` }, y: { ...series, zero: series.unit === "score" } },
        progress.map((curve) => ({
          name: curve.name,
          look: this.look(canvas.theme, curve.name),
          href: this.link(trialsOfRow(curve)),
          points: curve.seconds.map((time, step) => ({
            x: time / unit.seconds,
            y: curve.values[series.key]?.[step] ?? 0,
          })),
        })),
        true,
      );
  }

  budget(unit: BudgetUnit): Chart {
    const curves = this.analysed.board.budgets.filter((curve) => curve.unit === unit);
    const x = {
      label: BUDGET_LABELS[unit],
      type: "log",
      tickFormat: unit === "tokens" ? "~s" : ",~r",
      inset: 8,
    } as const;
    return (canvas) =>
      bands(
        canvas,
        { x, y: { label: "Score", unit: "score" } },
        curves.map(({ name, points }) => ({
          name,
          look: this.look(canvas.theme, name),
          href: this.link(trialsOfRow({ name })),
          points: points.filter(({ budget }) => budget > 0).map(banded),
        })),
      );
  }

  /** Charts score against dollars where every model has a price, or else against tokens, or else against time. */
  cost(): Chart | undefined {
    const graded = this.analysed.rows.flatMap(({ name, baseline, perTrial, figures: { score } }) =>
      perTrial && score ? [{ name, baseline, perTrial, score }] : [],
    );
    const agents = graded.some(({ baseline }) => !baseline) ? graded.filter(({ baseline }) => !baseline) : graded;
    const expense = EXPENSES.find(
      ({ of }) => agents.every(({ perTrial }) => of(perTrial) !== null) && agents.some(({ perTrial }) => of(perTrial)),
    );
    if (!expense) return undefined;
    const spent = agents.map(({ perTrial }) => expense.of(perTrial) ?? 0);
    const least = Math.min(...spent);
    const most = Math.max(...spent);
    const scale =
      least > 0 && most > LOG_SCALE_RATIO * least ? ({ type: "log", tickFormat: ",~r" } as const) : { zero: true };
    const levels = graded.filter((it) => !agents.includes(it)).map(({ name, score }) => ({ name, y: score.value }));
    return (canvas) =>
      scatter(
        canvas,
        { x: { label: expense.label, nice: true, inset: 10, ...scale }, y: { label: "Score", unit: "score" } },
        agents.map(({ name, score }, index) => ({
          name,
          look: this.look(canvas.theme, name),
          href: this.link(trialsOfRow({ name })),
          points: [{ x: spent[index] ?? 0, y: score.value, low: score.low, high: score.high }],
        })),
        levels,
      );
  }
}
