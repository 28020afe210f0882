import type { Command } from "commander";
import type { ServeOptions } from "../../runs/serve-task.js";
import { number } from "../option-values.js";
import { perform } from "../perform.js";

export function addMcp(program: Command): void {
  program
    .command("mcp")
    .description("serve one task's tools over stdio, and grade the result when the client leaves")
    .argument("<suite>")
    .argument("<task>")
    .option("--mode <mode>", "as for run")
    .option("--queries <n>", "verifier queries (default: the suite's, or the kind's)", number)
    .option("--out <dir>", "keep the submission here after each call, for `grade`")
    .action((suite: string, task: string, options: ServeOptions, command: Command) =>
      perform(
        command,
        async (branchmark) => {
          const grade = await branchmark.mcp(suite, task, options);
          return { json: grade, text: `${grade.outcome}, reward ${Number(grade.reward.toFixed(4))}` };
        },
        { ownsStdio: true },
      ),
    );
}
