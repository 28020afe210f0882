import type { Command } from "commander";
import { alignColumns } from "../../report/terminal.js";
import { perform } from "../perform.js";

export function addTargets(program: Command): void {
  program
    .command("targets")
    .description("list the catalog")
    .action((_: unknown, command: Command) =>
      perform(command, async (branchmark) => {
        const targets = await branchmark.targets();
        const rows = targets.map(({ name, language, kinds, domain = "" }) => [
          name,
          language,
          kinds.join(", "),
          domain,
        ]);
        return { json: targets, text: alignColumns([["Name", "Language", "Kinds", "Domain"], ...rows]) };
      }),
    );
}
