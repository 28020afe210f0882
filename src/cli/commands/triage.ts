import type { Command } from "commander";
import { alignColumns } from "../../report/terminal.js";
import { perform } from "../perform.js";

export function addTriage(program: Command): void {
  program
    .command("triage")
    .description("run inputs three times each, and give their crash verdicts")
    .argument("<target>", "a catalog name, or a folder that holds target.yaml")
    .argument("<inputs...>", "files or folders")
    .option("--output", "also show what each printed, and its report")
    .action((target: string, inputs: string[], options: { output?: boolean }, command: Command) =>
      perform(command, async (branchmark) => {
        const result = await branchmark.triage(target, inputs, options);
        const printed = result.inputs.flatMap(({ path, output }) =>
          output ? [`${path}:\n${output.stdout}${output.stderr}`] : [],
        );
        const rows = result.inputs.map(({ path, verdict, signature, note }) => [
          path,
          verdict,
          signature ?? note ?? "",
        ]);
        return { json: result, text: [...printed, alignColumns(rows)].join("\n") };
      }),
    );
}
