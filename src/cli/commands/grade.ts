import type { Command } from "commander";
import { perform } from "../perform.js";

export function addGrade(program: Command): void {
  program
    .command("grade")
    .description("grade one submission")
    .argument("<suite>")
    .argument("<task>")
    .argument("<path>", "a workspace folder; or an input, a .py script with generate_buf(), or a test file")
    .action((suite: string, task: string, path: string, _: unknown, command: Command) =>
      perform(command, async (branchmark) => {
        const grade = await branchmark.grade(suite, task, path);
        const problem = typeof grade.problem === "string" ? `\n${grade.problem}` : "";
        return { json: grade, text: `${grade.outcome}, reward ${Number(grade.reward.toFixed(4))}${problem}` };
      }),
    );
}
