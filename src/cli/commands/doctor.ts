import type { Command } from "commander";
import { DOCTOR_FLAGS } from "../../doctor.js";
import { perform } from "../perform.js";

export function addDoctor(program: Command): void {
  const doctor = program
    .command("doctor")
    .description("check the toolchain and your targets, and offer to install what is missing")
    .argument("[targets...]", "check what these targets need, and load your own and run their tests");
  for (const [flag, help] of DOCTOR_FLAGS) doctor.option(`--${flag}`, help);
  doctor.action((targets: string[], flags: Record<string, boolean>, command: Command) =>
    perform(command, async (branchmark) => {
      const diagnosis = await branchmark.doctor({ ...flags, targets });
      const lines = diagnosis.checks.map(({ name, ok, detail }) => `${ok ? "ok    " : "FAILED"} ${name}: ${detail}`);
      for (const { next } of diagnosis.checks) if (next) lines.push(`Next: ${next}`);
      return { json: diagnosis, text: lines.join("\n"), failed: !diagnosis.ok };
    }),
  );
}
