import { contestantKey, contestantName } from "../core/trial.js";
import { alignColumns } from "../report/terminal.js";
import type { DryRun } from "../runs/dry-run.js";
import { groupBy, sum } from "../support/collections.js";
import { plural } from "../support/text.js";
import { formatDollars } from "../support/units.js";
import { describeBudget } from "./budget-options.js";

const cost = (dollars: number | null): string => (dollars === null ? "unknown" : formatDollars(dollars));

export function formatDryRun({ trials, reused, mostDollars }: DryRun): string {
  const each = trials.map((trial) => [
    trial.task,
    contestantName(trial),
    trial.mode,
    String(trial.sample),
    cost(trial.mostDollars),
  ]);
  const groups = [...groupBy(trials, contestantKey).values()].map((own) => {
    const [first] = own;
    // One contestant has one model, so either all of its trials have a known price or none has.
    const total = first.mostDollars === null ? null : sum(own.map((trial) => trial.mostDollars ?? 0));
    return [
      contestantName(first),
      first.kind,
      first.mode,
      describeBudget(first.budget),
      String(own.length),
      cost(total),
    ];
  });
  const tables = [
    alignColumns([["Task", "Agent", "Mode", "Sample", "At most"], ...each], 3),
    alignColumns([["Agent", "Kind", "Mode", "Budget", "Trials", "At most"], ...groups], 4),
  ];
  const bound =
    mostDollars === null
      ? "The most that they can cost is unknown: it takes each model's --price and --context-window."
      : `They can cost up to ${cost(mostDollars)}.`;
  return [
    ...(trials.length > 0 ? tables : []),
    `${plural(trials.length, "trial")} to run, and ${reused} finished. ${bound}`,
  ].join("\n\n");
}
