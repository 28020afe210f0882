import type { Command } from "commander";
import type { MergeRequest } from "../../suites/parts/merge.js";
import { plural } from "../../support/text.js";
import { addBudgetOptions, budgetLines } from "../budget-options.js";
import { perform } from "../perform.js";

export function addMerge(program: Command): void {
  const merge = program
    .command("merge")
    .description("put the tasks of several suites into one, each task once")
    .argument("<suites...>")
    .requiredOption("--out <suite>", "a new suite, or one to add to");
  addBudgetOptions(merge).action((suites: string[], options: Omit<MergeRequest, "suites">, command: Command) =>
    perform(command, async (branchmark) => {
      const merged = await branchmark.merge({ suites, ...options });
      const { tasks, added, duplicates, budgets, warnings } = merged;
      const leftOut = plural(duplicates, "duplicate");
      const total = `${options.out} has ${plural(tasks, "task")}: ${added} added, and ${leftOut} left out.`;
      return { json: merged, text: [...warnings, total, ...budgetLines(budgets)].join("\n") };
    }),
  );
}
