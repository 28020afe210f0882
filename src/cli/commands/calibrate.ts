import type { Command } from "commander";
import { alignColumns } from "../../report/terminal.js";
import type { CalibrateOptions, Calibration } from "../../runs/calibrate.js";
import { countBy, sum } from "../../support/collections.js";
import { plural } from "../../support/text.js";
import { condition } from "../option-values.js";
import { perform } from "../perform.js";
import { movedSuites } from "./report.js";

type Options = Omit<CalibrateOptions, "suites"> & { suite?: string[] };

export function addCalibrate(program: Command): void {
  program
    .command("calibrate")
    .description("store each task's solve rate, and freeze the difficulty of crash tasks if the runs cover them all")
    .argument("<suite>")
    .argument("<runs...>", "of this suite, or of others that have some of its tasks")
    .option("--rates-only", "freeze no difficulty, so that no score changes")
    .option("--where <field=value>", "rates only, by this agent, model, effort or mode; can be repeated", condition)
    .option("--replace", "drop the rates and the panel that the suite has")
    .addOption(movedSuites())
    .action((dir: string, runs: string[], { suite, ...options }: Options, command: Command) =>
      perform(command, async (branchmark) => {
        const result = await branchmark.calibrate(dir, runs, { ...options, suites: suite });
        return { json: result, text: [...rateLines(result), ...panelLines(result), ...result.warnings].join("\n") };
      }),
    );
}

function rateLines({ solveRates, kept, unrated }: Calibration): string[] {
  const rated = Object.values(solveRates);
  if (rated.length === 0) return [];
  const trials = plural(sum(rated.map((one) => one.trials)), "trial");
  const contestants = [...new Set(rated.flatMap((one) => one.contestants))].join(", ");
  const never = rated.filter(({ rate }) => rate === 0).length;
  const always = rated.filter(({ rate }) => rate === 1).length;
  const lines = [
    `Stored the solve rates of ${plural(rated.length, "task")}, from ${trials} of ${contestants}.`,
    `At 0: ${never}. In between: ${rated.length - never - always}. At 1: ${always}.`,
  ];
  if (kept > 0) lines.push(`With an earlier rate, which --replace would drop: ${plural(kept, "task")}.`);
  if (unrated > 0) lines.push(`Without a rate: ${plural(unrated, "task")}.`);
  return lines;
}

function panelLines({ frozePanel, members, difficulty }: Calibration): string[] {
  if (!frozePanel) return [];
  const tasksByTier = countBy(Object.values(difficulty), String);
  const tiers = Object.entries(tasksByTier).map(([tier, tasks]) => [tier, String(tasks)]);
  return [
    alignColumns([["Difficulty", "Tasks"], ...tiers], 0),
    `The panel has ${plural(members.length, "member")}. Its difficulties now weight the scores of every run of this suite, earlier ones too.`,
    'If you wanted the solve rates alone, remove "panel" from suite.json, and give --rates-only next time.',
  ];
}
