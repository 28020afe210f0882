import type { Command } from "commander";
import { languageOf } from "../../languages/registry.js";
import { shellQuote } from "../../support/text.js";
import { perform } from "../perform.js";

export function addInit(program: Command): void {
  program
    .command("init")
    .description("write a target.yaml for your own project")
    .argument("<dir>", "the project's folder")
    .action((dir: string, _: unknown, command: Command) =>
      perform(command, async (branchmark) => {
        const result = await branchmark.init(dir);
        const kind = languageOf(result).witness ? "witness" : "reach";
        const lines = [
          `Wrote ${result.path} (${result.language}, build system: ${result.buildSystem}).`,
          ...result.todo.map((step) => `To do: ${step}`),
          `Next: branchmark make ${kind} ${shellQuote(dir)} --out suite`,
        ];
        return { json: result, text: lines.join("\n") };
      }),
    );
}
