import type { Command } from "commander";
import { table } from "../../report/terminal.js";
import { countBy } from "../../support/collections.js";
import { plural } from "../../support/text.js";
import { perform } from "../perform.js";

export function addCalibrate(program: Command): void {
  program
    .command("calibrate")
    .description("freeze the difficulty of a suite's crash tasks, from a panel of runs")
    .argument("<suite>")
    .argument("<runs...>", "their contestants are the panel, but for oracle and nop")
    .option("--replace", "in place of the panel that the suite has")
    .action((suite: string, runs: string[], options: { replace?: boolean }, command: Command) =>
      perform(command, async (branchmark) => {
        const panel = await branchmark.calibrate(suite, runs, options);
        const tiers = Object.entries(countBy(Object.values(panel.difficulty), String)).map(([tier, tasks]) => [
          tier,
          String(tasks),
        ]);
        const text = `${table([["Difficulty", "Tasks"], ...tiers], 0)}\nThe panel has ${plural(panel.members.length, "member")}.`;
        return { json: panel, text };
      }),
    );
}
