import type { Analysed } from "../analysis/report.js";
import type { Row, Spending } from "../analysis/rows.js";
import { nameColumn, trialsOfRow } from "./common.js";
import { type ColumnOf, column, type Table, tableOf } from "./table.js";

type Spender = { name: string; perTrial: Spending };
type Item = Row & Spender;

const WORK: ColumnOf<Spender>[] = [
  column("toolCalls", "Tool calls", "number", ({ perTrial }) => perTrial.toolCalls),
  column("queries", "Queries", "number", ({ perTrial }) => perTrial.queries),
  column("seconds", "Time", "seconds", ({ perTrial }) => perTrial.seconds),
];

/** Whether no other priced model is at least as cheap and as good, and cheaper or better. */
function isOnFrontier(item: Item, all: Item[]): boolean | undefined {
  const { score } = item;
  const { dollars } = item.perTrial;
  if (item.baseline || dollars === null || score === null) return undefined;
  return !all.some(({ baseline, score: other, perTrial: { dollars: price } }) => {
    if (baseline || price === null || other === null) return false;
    return price <= dollars && other >= score && (price < dollars || other > score);
  });
}

export function spending({ board, rows }: Analysed): Table[] {
  const items = rows.filter((row): row is Item => row.perTrial !== null);
  const cost: ColumnOf<Item>[] = [
    nameColumn,
    column("score", "Score", "score", (row) => row.figures.score),
    column("dollars", "Cost", "dollars", ({ perTrial }) => perTrial.dollars ?? "unknown"),
    column("inputTokens", "Input tokens", "count", ({ perTrial }) => perTrial.inputTokens),
    column("cacheReadTokens", "Of them cached", "count", ({ perTrial }) => perTrial.cacheReadTokens),
    column("outputTokens", "Output tokens", "count", ({ perTrial }) => perTrial.outputTokens),
    ...WORK,
    column("budgetSeconds", "Time budget", "seconds", (row) => row.budgetSeconds),
    column("frontier", "Best at its cost", "text", (row) => {
      const best = isOnFrontier(row, items);
      if (best === undefined) return null;
      return best ? "yes" : "no";
    }),
  ];
  const byOutcome = rows.flatMap(({ name, perTrialByOutcome }) =>
    board.outcomes.flatMap((outcome) => {
      const perTrial = perTrialByOutcome[outcome];
      return perTrial ? [{ name, outcome, perTrial }] : [];
    }),
  );
  const note = "Means for one graded trial.";
  return [
    ...tableOf({ id: "cost", board: board.id, title: "Score against cost", note }, items, cost, trialsOfRow),
    ...tableOf<Spender & { outcome: string }>(
      { id: "work", board: board.id, title: "Tool calls and queries by outcome", note },
      byOutcome,
      [
        nameColumn,
        column("outcome", "Outcome", "text", ({ outcome }) => outcome),
        column("trials", "Trials", "count", ({ perTrial }) => perTrial.trials),
        ...WORK,
      ],
      (item) => ({ ...trialsOfRow(item), outcome: [item.outcome] }),
    ),
  ];
}
