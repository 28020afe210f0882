import type { Command } from "commander";
import { alignColumns, percent } from "../../report/terminal.js";
import type { Evolution, Survival } from "../../studies/evolution.js";
import type { PatchFilter } from "../../studies/injected.js";
import { listed } from "../option-values.js";
import { perform } from "../perform.js";

export function addEvolution(program: Command): void {
  program
    .command("evolution")
    .description("show how the patches of witness tasks grow with depth")
    .argument("<suite>")
    .option("--bug-type <names>", "only tasks of these bug types", listed)
    .action((suite: string, filter: PatchFilter, command: Command) =>
      perform(command, async (branchmark) => {
        const evolution = await branchmark.evolution(suite, filter);
        return { json: evolution, text: format(evolution) };
      }),
    );
}

function format({ depths }: Evolution): string {
  const survival = ({ retention, similarity }: Survival): string[] => [percent(retention), percent(similarity)];
  const whole = depths.map((own) => [
    ...[own.depth, own.tasks].map(String),
    own.lines.toFixed(1),
    own.hunks.toFixed(2),
    own.files.toFixed(2),
    own.accumulation?.toFixed(2) ?? "-",
    ...survival(own),
  ]);
  const parts = depths.flatMap(({ depth, thirds = {} }) =>
    Object.entries<Survival>(thirds).map(([name, own]) => [String(depth), name, ...survival(own)]),
  );
  const headings = ["Depth", "Tasks", "Lines", "Hunks", "Files", "Accumulation", "First retention", "First similarity"];
  const tables = [alignColumns([headings, ...whole], 0)];
  if (parts.length > 0) tables.push(alignColumns([["Depth", "Steps", "Retention", "Similarity"], ...parts], 0));
  return tables.join("\n\n");
}
