import type { Command } from "commander";
import { kindNamed } from "../../kinds/registry.js";
import { alignColumns } from "../../report/terminal.js";
import type { RatedTask, TaskFilters } from "../../runs/select.js";
import { formatRate } from "../../suites/solve-rates.js";
import { addFilterOptions, type WithFilterFlags } from "../filter-options.js";
import { perform } from "../perform.js";

export function addTasks(program: Command): void {
  const list = program.command("tasks").description("list a suite's tasks, with their solve rates").argument("<suite>");
  addFilterOptions(list).action((suite: string, { task, ...filters }: WithFilterFlags<TaskFilters>, command: Command) =>
    perform(command, async (branchmark) => {
      const tasks = await branchmark.tasks(suite, { tasks: task, ...filters });
      return { json: tasks, text: formatTasks(tasks) };
    }),
  );
}

function formatTasks(tasks: RatedTask[]): string {
  const isRated = tasks.some(({ ratedOn }) => ratedOn);
  const row = (task: RatedTask): string[] => {
    const rating = isRated ? ratingOf(task) : [];
    return [task.id, task.kind, ...rating, kindNamed(task.kind).summary(task)];
  };
  return alignColumns([["Task", "Kind", ...(isRated ? ["Solved", "Trials"] : []), "Goal"], ...tasks.map(row)]);
}

function ratingOf({ solveRate, ratedOn }: RatedTask): string[] {
  return [solveRate === undefined ? "-" : formatRate(solveRate), String(ratedOn?.trials ?? 0)];
}
