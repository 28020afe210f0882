import type { Command } from "commander";
import { MANIFEST_LANGUAGES } from "../../languages/registry.js";
import type { InitOptions } from "../../loading/init.js";
import { shellQuote } from "../../support/text.js";
import { alternatives } from "../../targets/manifest.js";
import { perform } from "../perform.js";

const LANGUAGE_NAMES = alternatives(MANIFEST_LANGUAGES.map(({ name }) => name));

export function addInit(program: Command): void {
  program
    .command("init")
    .description("write a target.yaml for your own project")
    .argument("<dir>", "the project's folder")
    .option("--language <name>", `${LANGUAGE_NAMES} (default: recognised from its files)`)
    .action((dir: string, options: InitOptions, command: Command) =>
      perform(command, async (branchmark) => {
        const result = await branchmark.init(dir, options);
        const lines = [
          `Wrote ${result.path} (${result.language}, build system: ${result.buildSystem}).`,
          ...result.todo.map((step) => `To do: ${step}`),
        ];
        // Whether the target loads is not known yet, and finding out can take minutes.
        if (result.todo.length === 0) lines.push(`Next: branchmark doctor ${shellQuote(dir)}`);
        return { json: result, text: lines.join("\n") };
      }),
    );
}
