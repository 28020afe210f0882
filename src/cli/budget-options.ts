import type { Command } from "commander";
import type { DefaultBudget, DefaultBudgets } from "../suites/budgets.js";
import { formatDuration } from "../support/units.js";
import { number } from "./option-values.js";

/** Adds the options of a command that writes a suite. */
export function addBudgetOptions(command: Command): Command {
  return command
    .optionsGroup("The suite's default budget, where it should change:")
    .option("--tokens <n>", "for each trial", number)
    .option("--time <duration>", "for each attempt")
    .option("--turns <n>", "model calls for each attempt", number)
    .option("--queries <n>", "verifier queries for each attempt", number);
}

export function describeBudget({ seconds, turns, queries, tokens }: DefaultBudget): string {
  const parts: string[] = [];
  for (const [unit, count] of Object.entries({ tokens, turns, queries })) {
    if (count !== undefined) parts.push(`${count.toLocaleString("en-US")} ${unit}`);
  }
  if (seconds !== undefined) parts.push(formatDuration(seconds));
  return parts.join(", ");
}

export function budgetLines(budgets: DefaultBudgets): string[] {
  return Object.entries(budgets).map(
    ([kind, own]) => `The default budget of its ${kind} tasks: ${describeBudget(own)}.`,
  );
}
