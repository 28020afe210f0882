import { join } from "node:path";
import type { Command } from "commander";
import { perform } from "../perform.js";

export function addOpen(program: Command): void {
  program
    .command("open")
    .description("write out exactly what an agent gets")
    .argument("<suite>")
    .argument("<task>")
    .argument("<dir>", "a new or empty folder")
    .option("--mode <mode>", "as for run")
    .action((suite: string, task: string, dir: string, options: { mode?: string }, command: Command) =>
      perform(command, async (branchmark) => {
        const opened = await branchmark.open(suite, task, dir, options);
        return { json: opened, text: `The brief for ${opened.mode} mode is ${join(dir, "TASK.md")}.` };
      }),
    );
}
