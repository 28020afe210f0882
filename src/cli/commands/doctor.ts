import type { Command } from "commander";
import { DOCTOR_FLAGS, type DoctorRequest } from "../../doctor.js";
import { UsageError } from "../../support/errors.js";
import { addModelOptions } from "../agent-options.js";
import { perform } from "../perform.js";

type Options = DoctorRequest & { command?: string; commandDir?: string };

export function addDoctor(program: Command): void {
  const doctor = program
    .command("doctor")
    .description("check the toolchain, your targets or a model, and offer to install what is missing")
    .argument("[targets...]", "check what these targets need, and load your own and run their tests");
  for (const [flag, help] of DOCTOR_FLAGS) doctor.option(`--${flag}`, help);
  doctor
    .optionsGroup("To try a model, in one short conversation:")
    .option("--model <provider/name>", "the model")
    .option("--agent <name>", "the agent that calls it (default: builtin)")
    .option("--command <line>", "what the agent `command` runs")
    .option("--command-dir <dir>", "a folder that it sees as /opt/agent")
    .option("--effort <level>", "reasoning effort, such as high or a number of tokens");
  addModelOptions(doctor).action((targets: string[], options: Options, command: Command) =>
    perform(command, async (branchmark) => {
      const diagnosis = await branchmark.doctor({ ...withAgent(options), targets });
      const lines = diagnosis.checks.map(({ name, ok, detail }) => `${ok ? "ok    " : "FAILED"} ${name}: ${detail}`);
      for (const { next } of diagnosis.checks) if (next) lines.push(`Next: ${next}`);
      return { json: diagnosis, text: lines.join("\n"), failed: !diagnosis.ok };
    }),
  );
}

function withAgent({ command, commandDir, ...request }: Options): DoctorRequest {
  if ((command ?? commandDir) !== undefined && request.agent !== "command")
    throw new UsageError("--command and --command-dir are for --agent command.");
  return command === undefined ? request : { ...request, agent: { command, dir: commandDir } };
}
