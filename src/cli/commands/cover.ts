import type { Command } from "commander";
import type { CoveredInput } from "../../cover.js";
import { alignColumns, percent } from "../../report/terminal.js";
import { perform } from "../perform.js";

function describeOutcome(input: CoveredInput): string {
  if (input.outcome === "exit") return `exit (code ${input.code})`;
  if (input.outcome === "crash") return `crash (signal ${input.signal})`;
  return input.outcome;
}

function describeTaken({ taken }: CoveredInput): string {
  if (taken === null) return "";
  return taken ? "taken" : "not taken";
}

export function addCover(program: Command): void {
  program
    .command("cover")
    .description("measure the coverage of inputs")
    .argument("<target>", "a catalog name, or a folder that holds target.yaml")
    .argument("<inputs...>", "files or folders")
    .option("--branch <file:line:col=true|false>", "say which inputs really take this direction")
    .action((target: string, inputs: string[], options: { branch?: string }, command: Command) =>
      perform(command, async (branchmark) => {
        const coverage = await branchmark.cover(target, inputs, options);
        const totals = Object.entries(coverage.totals).map(([name, { covered, count }]) => [
          name,
          `${covered} of ${count}`,
          percent(count ? covered / count : null),
        ]);
        const inputRows = coverage.inputs.map((input) => [input.path, describeOutcome(input), describeTaken(input)]);
        return { json: coverage, text: `${alignColumns(inputRows)}\n\n${alignColumns(totals, 1)}`.trimStart() };
      }),
    );
}
