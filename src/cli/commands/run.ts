import type { Command } from "commander";
import { AGENTS } from "../../agents/registry.js";
import { KINDS } from "../../kinds/registry.js";
import { formatReport } from "../../report/terminal.js";
import type { RunRequest } from "../../runs/run.js";
import { listed, number, perform, repeated } from "../perform.js";

type Options = Omit<RunRequest, "suite" | "agents"> & {
  agent: string[];
  model?: string[];
  mode?: string[];
  task?: string[];
};

export function addRun(program: Command): void {
  const modes = KINDS.flatMap((kind) => kind.modes.map((mode) => `  ${mode.name} (${kind.name}): ${mode.description}`));
  const agents = AGENTS.map((agent) => `  ${agent.name}: ${agent.description}`);
  program
    .command("run")
    .description("run trials; the same command resumes")
    .argument("<suite>")
    .requiredOption("--agent <name>", "one agent or several", listed)
    .requiredOption("--out <run>", "the run's folder")
    .option("--model <provider/name>", "for agents that use one; repeat it for several", repeated)
    .option("--base-url <url>", "the model's endpoint")
    .option("--mode <mode>", "one mode or several (default: the kind's first)", listed)
    .option("--samples <n>", "trials of each task (default: 1)", number)
    .option("--jobs <n>", "trials at a time (default: one for each core)", number)
    .option("--task <id>", "only these tasks", listed)
    .option("--time <duration>", "budget for each attempt (default: 30m)")
    .option("--turns <n>", "model calls for each attempt (default: 250)", number)
    .option("--queries <n>", "verifier queries for each trial (reach: 100)", number)
    .option("--attempts <n>", "at most this many for each trial (witness: 3)", number)
    .addHelpText("after", ["", "Agents:", ...agents, "", "Modes:", ...modes].join("\n"))
    .action((suite: string, { agent, model, mode, task, ...options }: Options, command: Command) =>
      perform(command, async (branchmark) => {
        const result = await branchmark.run({
          suite,
          agents: agent,
          models: model,
          modes: mode,
          tasks: task,
          ...options,
        });
        const report = await branchmark.report([result.run]);
        return { json: { ...result, ...report }, text: formatReport(report), failed: result.errors > 0 };
      }),
    );
}
