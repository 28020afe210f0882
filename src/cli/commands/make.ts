import type { Command } from "commander";
import type { MakeOptions } from "../../branchmark.js";
import { plural } from "../../support/text.js";
import { number, perform, repeated } from "../perform.js";

export function addMake(program: Command): void {
  program
    .command("make")
    .description("make tasks; the same command resumes, and a larger --count tops the suite up")
    .argument("<kind>", "reach")
    .argument("<targets...>", "catalog names, or folders that hold target.yaml")
    .requiredOption("--out <suite>", "the suite's folder")
    .option("--count <n>", "tasks for each target (default: 15)", number)
    .option("--time <duration>", "length of each fuzzing campaign (default: 60s)")
    .option("--seed <n>", "for campaigns and samples (default: 0)", number)
    .option("--jobs <n>", "campaigns at a time (default: one for each core)", number)
    .optionsGroup("Options for reach:")
    .option("--policy <name>", "frontier or roadblock (default: frontier)")
    .option("--engine <name>", "libfuzzer or afl (default: libfuzzer)")
    .option("--campaigns <n>", "for each target (default: 1 for frontier, 4 for roadblock)", number)
    .option("--corpus <dir>", "mine these inputs instead of fuzzing; repeat it for several campaigns", repeated)
    .option("--threshold <duration>", "how long a roadblock holds (default: time / 24)")
    .option("--share <p>", "share of campaigns that a roadblock holds in (default: 0.5)", number)
    .option("--unproven", "keep roadblocks that no campaign passed")
    .option("--sample", "take a seeded sample of the frontier instead of its latest")
    .option("--per-function <n>", "most tasks in one function (default: 2)", number)
    .option("--startup-code", "allow functions that the empty input enters")
    .action(
      (
        kind: MakeOptions["kind"],
        targets: string[],
        options: Omit<MakeOptions, "kind" | "targets">,
        command: Command,
      ) =>
        perform(command, async (branchmark) => {
          const made = await branchmark.make({ kind, targets, ...options });
          const each = made.targets.map(({ name, tasks }) => `${name} ${tasks}`).join(", ");
          return { json: made, text: `${made.suite} has ${plural(made.tasks, `${kind} task`)}: ${each}.` };
        }),
    );
}
