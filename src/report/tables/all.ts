import { UsageError } from "../../support/errors.js";
import type { Report } from "../analysis/report.js";
import { scoreByBudget, toSolve } from "./budgets.js";
import { findings, progress } from "./discoveries.js";
import { costComparisons } from "./saturation.js";
import { breakdowns, gains } from "./slices.js";
import { spending } from "./spending.js";
import { comparisons, leaderboard, outcomes, passAtK, stops } from "./standings.js";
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

/** Slow on a large run, so they are made only where they may be wanted. */
const BUDGET_MAKERS = [scoreByBudget, toSolve];

/** Each has some rows of another table, so "all" leaves them out. */
const EXCERPTS = ["neighbours", "cost-neighbours"];

/** `ids` may hold "all". One that the report lacks is an error, unless it was not the user's choice. */
export function chooseTables({ boards, rows }: Report, ids: string[] | undefined, usual: string[]): Table[] {
  const wanted = ids ?? usual;
  const makers = ids || usual.includes("all") ? [...MAKERS, ...BUDGET_MAKERS] : MAKERS;
  const all = boards.flatMap((board) =>
    makers.flatMap((make) => make({ board, rows: rows.filter((row) => row.board === board.id) })),
  );
  const known = new Set(["all", ...all.map(({ id }) => id)]);
  const unknown = ids?.find((id) => !known.has(id));
  if (unknown !== undefined && all.length > 0)
    throw new UsageError(`These runs give no table "${unknown}". Choose from: ${[...known].join(", ")}.`);
  return all.filter(({ id }) => wanted.includes(id) || (wanted.includes("all") && !EXCERPTS.includes(id)));
}
