import type { Command } from "commander";
import type { CoveredInput } from "../../cover.js";
import { percent, table } from "../../report/terminal.js";
import { perform } from "../perform.js";

function inputLine(input: CoveredInput): string[] {
  const detail =
    input.outcome === "exit" ? ` (code ${input.code})` : input.outcome === "crash" ? ` (signal ${input.signal})` : "";
  return [input.path, `${input.outcome}${detail}`, input.taken === null ? "" : input.taken ? "taken" : "not taken"];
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
        return { json: coverage, text: `${table(coverage.inputs.map(inputLine))}\n\n${table(totals, 1)}`.trimStart() };
      }),
    );
}
