import { UsageError } from "../../support/errors.js";
import type { Report } from "../analysis/report.js";
import { scoreByBudget, toSolve } from "./budgets.js";
import { findings, progress } from "./discoveries.js";
import { comparisons, leaderboard, outcomes, passAtK, stops } from "./leaderboard.js";
import { costComparisons } from "./saturation.js";
import { breakdowns, gains } from "./slices.js";
import { spending } from "./spending.js";
import type { Table } from "./table.js";

const MAKERS = [
  leaderboard,
  comparisons,
  costComparisons,
  outcomes,
  passAtK,
  gains,
  breakdowns,
  progress,
  findings,
  spending,
  stops,
];

/** These tables are slow on a large run, so they are made only where they may be wanted. */
const BUDGET_MAKERS = [scoreByBudget, toSolve];

/** Each has some rows of another table, so "all" leaves them out. */
const EXCERPTS = ["neighbours", "cost-neighbours"];

/**
 * The tables that the user's `ids` name, or else the `defaults`. Either may hold "all".
 * An id that the report has no table for is an error, unless it is one of the defaults.
 */
export function chooseTables({ boards, rows }: Report, ids: string[] | undefined, defaults: string[]): Table[] {
  const wanted = ids ?? defaults;
  const makers = ids || defaults.includes("all") ? [...MAKERS, ...BUDGET_MAKERS] : MAKERS;
  const all = boards.flatMap((board) =>
    makers.flatMap((make) => make({ board, rows: rows.filter((row) => row.board === board.id) })),
  );
  const known = new Set(["all", ...all.map(({ id }) => id)]);
  const unknown = ids?.find((id) => !known.has(id));
  if (unknown !== undefined && all.length > 0)
    throw new UsageError(`These runs give no table "${unknown}". Choose from: ${[...known].join(", ")}.`);
  return all.filter(({ id }) => wanted.includes(id) || (wanted.includes("all") && !EXCERPTS.includes(id)));
}
