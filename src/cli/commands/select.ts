import type { Command } from "commander";
import type { SelectRequest } from "../../runs/select.js";
import { plural } from "../../support/text.js";
import { addBudgetOptions, budgetLines } from "../budget-options.js";
import { addFilterOptions, type WithFilterFlags } from "../filter-options.js";
import { perform } from "../perform.js";

type Options = WithFilterFlags<Omit<SelectRequest, "suite">>;

export function addSelect(program: Command): void {
  const select = program
    .command("select")
    .description("write some of a suite's tasks as a new suite")
    .argument("<suite>")
    .requiredOption("--out <suite>", "a new or empty folder");
  addFilterOptions(select);
  addBudgetOptions(select).action((suite: string, { task, ...options }: Options, command: Command) =>
    perform(command, async (branchmark) => {
      const selected = await branchmark.select({ suite, tasks: task, ...options });
      const { tasks, of, kinds, budgets, warnings } = selected;
      const each = Object.entries(kinds).map(([kind, count]) => `${kind} ${count}`);
      const total = `${options.out} has ${tasks} of ${plural(of, "task")}: ${each.join(", ")}.`;
      return { json: selected, text: [...warnings, total, ...budgetLines(budgets)].join("\n") };
    }),
  );
}
