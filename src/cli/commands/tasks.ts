import type { Command } from "commander";
import { kindNamed } from "../../kinds/registry.js";
import { table } from "../../report/terminal.js";
import { perform } from "../perform.js";

export function addTasks(program: Command): void {
  program
    .command("tasks")
    .description("list a suite's tasks")
    .argument("<suite>")
    .action((suite: string, _: unknown, command: Command) =>
      perform(command, async (branchmark) => {
        const tasks = await branchmark.tasks(suite);
        const rows = tasks.map((task) => [task.id, task.kind, kindNamed(task.kind).summary(task)]);
        return { json: tasks, text: table([["Task", "Kind", "Goal"], ...rows]) };
      }),
    );
}
