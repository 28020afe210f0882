import type { BudgetCurve } from "../analysis/budgets.js";
import type { Analysed } from "../analysis/report.js";
import type { Median, Solving } from "../analysis/solving.js";
import { BUDGET_UNITS, type BudgetUnit } from "../analysis/tracks.js";
import { nameColumn, trialsOfRow } from "./common.js";
import { type ColumnOf, column, type Table, type TableCell, tableOf, type Unit } from "./table.js";

const UNITS: Record<BudgetUnit, Unit> = { tokens: "count", dollars: "dollars", turns: "count" };

/** Sets of leading digits, from fine to coarse. A table uses the first set that gives it few enough columns. */
const LEADING_DIGITS = [[1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9], [1, 2, 3, 5], [1, 2, 5], [1, 3], [1]];
const MAX_COLUMNS = 7;

function labelOf(budget: number, unit: BudgetUnit): string {
  if (unit !== "dollars") return budget.toLocaleString("en-US");
  return `$${budget.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 12 })}`;
}

function shownBudgets(curves: BudgetCurve[]): number[] {
  // A curve also has a point where its own contestant stopped spending, and that point makes no column.
  const isOnEach = (budget: number): boolean =>
    curves.every(({ points }) => budget > (points.at(-1)?.budget ?? 0) || points.some((it) => it.budget === budget));
  const all = [...new Set(curves.flatMap(({ points }) => points.map(({ budget }) => budget)))].filter(isOnEach);
  all.sort((a, b) => a - b);
  const leading = (budget: number): number => Number(budget.toExponential().split("e")[0]);
  const choices = LEADING_DIGITS.map((digits) => all.filter((budget) => digits.includes(leading(budget))));
  return choices.find((budgets) => budgets.length <= MAX_COLUMNS) ?? choices.at(-1) ?? [];
}

function noteOn(unit: BudgetUnit, curves: BudgetCurve[], absent: string[]): string {
  const hasUnknown = curves.some(({ points }) => points.some(({ unknownTrials }) => unknownTrials > 0));
  return [
    `The grade of what each trial had in place within that many ${unit}. A trial that has ended keeps its last score.`,
    curves.some(({ limited }) => limited) && "A dash is past the run's own limit.",
    hasUnknown && "Where some trials have no graded snapshot, a range says all that is known.",
    absent.length > 0 && `The ${unit} of ${absent.join(", ")} are not known.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function scoreBy(unit: BudgetUnit, { board, rows }: Analysed): Table[] {
  const curves = board.budgets.filter((curve) => curve.unit === unit);
  const absent = board.solving.map(({ name }) => name).filter((name) => !curves.some((it) => it.name === name));
  const columns = shownBudgets(curves).map((budget) =>
    column<BudgetCurve>(`at${budget}`, labelOf(budget, unit), "score", ({ points }) => {
      const point = points.find((it) => it.budget === budget);
      const isBlank = point?.least === 0 && point.most === 1;
      return isBlank ? "unknown" : point;
    }),
  );
  const atTheEnd = column<BudgetCurve>("score", "At the end", "score", ({ name }) => {
    return rows.find((row) => row.name === name)?.figures.score;
  });
  const note = noteOn(unit, curves, absent);
  const heading = { id: `score-by-${unit}`, board: board.id, title: `Score against ${unit}`, note };
  return tableOf<BudgetCurve>(heading, curves, [nameColumn, ...columns, atTheEnd], trialsOfRow);
}

export const scoreByBudget = (analysed: Analysed): Table[] => BUDGET_UNITS.flatMap((unit) => scoreBy(unit, analysed));

function medianCell({ least, most, low, high }: Median): TableCell | string {
  if (least === null || most === null) return "under half solved";
  const interval = { low: low ?? 0, high: high ?? Number.POSITIVE_INFINITY };
  return least === most ? { value: least, ...interval } : { value: null, least, most, ...interval };
}

export function toSolve({ board, rows }: Analysed): Table[] {
  const columns = BUDGET_UNITS.flatMap((unit): ColumnOf<Solving>[] => {
    const name = `${unit.charAt(0).toUpperCase()}${unit.slice(1)}`;
    return [
      column(`median${name}`, `Median ${unit}`, UNITS[unit], (it) => {
        const spending = it[unit];
        return spending ? medianCell(spending.median) : "unknown";
      }),
      column(`${unit}PerSolved`, `${name} per solved`, unit === "turns" ? "number" : UNITS[unit], (it) => {
        const spending = it[unit];
        return spending ? spending.perSolved : "unknown";
      }),
    ];
  });
  const solved = column<Solving>("passRate", "Solved", "share", ({ name }) => {
    return rows.find((row) => row.name === name)?.figures.passRate;
  });
  const note = [
    "A task is solved from the moment when the answer in place passes for good.",
    ...(board.kind.rankedBy === "score" ? ["Here any score above 0 passes."] : []),
    "The median is over all trials, and one that fails counts as endless.",
    "Per solved is all that was spent, on failures too, over the tasks solved.",
  ].join(" ");
  const heading = { id: "to-solve", board: board.id, title: "Spending to solve a task", note };
  return tableOf<Solving>(heading, board.solving, [nameColumn, solved, ...columns], trialsOfRow);
}
