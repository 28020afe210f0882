import type { Command } from "commander";
import type { DefaultBudget, DefaultBudgets } from "../suites/budgets.js";
import { formatDuration } from "../support/units.js";
import { number } from "./option-values.js";

/** For a command that writes a suite. */
export function addBudgetOptions(command: Command): Command {
  return command
    .optionsGroup("The suite's default budget, where it should change:")
    .option("--tokens <n>", "for each trial", number)
    .option("--time <duration>", "for each attempt")
    .option("--turns <n>", "model calls for each attempt", number)
    .option("--queries <n>", "verifier queries for each attempt", number);
}

export function describeBudget({ seconds, turns, queries, tokens }: DefaultBudget): string {
  const counted = Object.entries({ tokens, turns, queries }).flatMap(([unit, count]) =>
    count === undefined ? [] : [`${count.toLocaleString("en-US")} ${unit}`],
  );
  return [...counted, ...(seconds === undefined ? [] : [formatDuration(seconds)])].join(", ");
}

export function budgetLines(budgets: DefaultBudgets): string[] {
  return Object.entries(budgets).map(
    ([kind, own]) => `The default budget of its ${kind} tasks: ${describeBudget(own)}.`,
  );
}
