import type { Command } from "commander";
import type { Grade } from "../../core/task.js";
import { alignColumns } from "../../report/terminal.js";
import type { RegradeOptions } from "../../runs/regrade.js";
import { plural } from "../../support/text.js";
import { number } from "../option-values.js";
import { perform } from "../perform.js";

function describeGrade({ outcome, reward, normalized }: Pick<Grade, "outcome" | "reward" | "normalized">): string {
  return `${outcome}, reward ${Number(reward.toFixed(4))}, normalized ${Number(normalized.toFixed(4))}`;
}

export function addRegrade(program: Command): void {
  program
    .command("regrade")
    .description("grade a run's kept submissions again, with no model call")
    .argument("<run>")
    .option("--suite <dir>", "where the suite is, if it has moved")
    .option("--jobs <n>", "trials at a time (default: one for each core)", number)
    .option("--trust-files", "let rewards fall in trials that are too old to have digests of their files")
    .action((run: string, options: RegradeOptions, command: Command) =>
      perform(command, async (branchmark) => {
        const result = await branchmark.regrade(run, options);
        const { regraded, changed, failures } = result;
        const rows = changed.map(({ id, before, after }) => [id, describeGrade(before), describeGrade(after)]);
        const lines = [
          ...(rows.length > 0 ? [alignColumns([["Trial", "Before", "Now"], ...rows])] : []),
          ...failures.map((failure) => `Not graded again: ${failure}`),
          `Graded ${plural(regraded, "trial")} again, and ${changed.length} changed.`,
        ];
        return { json: result, text: lines.join("\n"), failed: failures.length > 0 };
      }),
    );
}
