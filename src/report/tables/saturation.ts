import type { Analysed } from "../analysis/report.js";
import type { CostComparison, CostRatio } from "../analysis/saturation.js";
import { acrossProgramsNote, verdictOf } from "./common.js";
import { type ColumnOf, column, type Table, tableOf } from "./table.js";

function verdictOn(ratio: CostRatio | null): string {
  if (!ratio) return "unknown";
  if (ratio.tasks === 1) return "one task only";
  return verdictOf({ ...ratio, value: ratio.value - 1 }, "first is cheaper", "second is cheaper");
}

const COLUMNS: ColumnOf<CostComparison>[] = [
  column("first", "First", "text", (it) => it.contestants[0]),
  column("second", "Second", "text", (it) => it.contestants[1]),
  column("tasks", "Shared tasks", "count", (it) => it.tokens?.tasks ?? 0),
  column("tokenRatio", "Tokens", "ratio", (it) => it.tokens),
  column("tokenVerdict", "In tokens", "text", (it) => verdictOn(it.tokens)),
  column("dollarRatio", "Dollars", "ratio", (it) => it.dollars),
  column("dollarVerdict", "In dollars", "text", (it) => verdictOn(it.dollars)),
];

/** Compares on cost the contestants that saturate the suite. */
export function costComparisons({ board }: Analysed): Table[] {
  const all = board.saturation?.comparisons ?? [];
  const note =
    "What the second spent on a task, in multiples of what the first did: the geometric mean over the tasks that both have a grade for.";
  const tableWith = (id: string, title: string, shown: CostComparison[]): Table[] => {
    const ratios = shown.flatMap(({ tokens, dollars }) => [tokens, dollars]);
    const heading = { id, board: board.id, title, note: `${note}${acrossProgramsNote(ratios)}` };
    return tableOf(heading, shown, COLUMNS, ({ contestants }) => ({ contestant: contestants }));
  };
  const neighbours = all.filter((it) => it.neighbours);
  return [
    ...tableWith("cost-neighbours", "Saturated, so each against the next on cost", neighbours),
    ...tableWith("cost-comparisons", "Saturated, so paired comparisons on cost", all),
  ];
}
