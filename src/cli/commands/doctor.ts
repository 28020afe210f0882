import type { Command } from "commander";
import { perform } from "../perform.js";

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("check the toolchain, and offer to install what is missing")
    .argument("[targets...]", "also check the packages that these targets need")
    .option("--afl", "also check AFL++")
    .option("--java", "also check the JDK and Maven")
    .action((targets: string[], { afl, java }: { afl?: boolean; java?: boolean }, command: Command) =>
      perform(command, async (branchmark) => {
        const diagnosis = await branchmark.doctor({ targets, afl, java });
        const lines = diagnosis.checks.map(({ name, ok, detail }) => `${ok ? "ok    " : "FAILED"} ${name}: ${detail}`);
        return { json: diagnosis, text: lines.join("\n"), failed: !diagnosis.ok };
      }),
    );
}
