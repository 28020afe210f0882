import type { Command } from "commander";
import { formatReport } from "../../report/terminal.js";
import { perform } from "../perform.js";

export function addReport(program: Command): void {
  program
    .command("report")
    .description("print the leaderboard")
    .argument("<runs...>")
    .action((runs: string[], _: unknown, command: Command) =>
      perform(command, async (branchmark) => {
        const report = await branchmark.report(runs);
        return { json: report, text: formatReport(report) };
      }),
    );
}
