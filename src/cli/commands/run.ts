import type { Command } from "commander";
import { AGENTS } from "../../agents/registry.js";
import { KINDS } from "../../kinds/registry.js";
import { formatReport } from "../../report/terminal.js";
import { readMatrix } from "../../runs/matrix-file.js";
import type { RunRequest } from "../../runs/request.js";
import { UsageError } from "../../support/errors.js";
import { addModelOptions } from "../agent-options.js";
import { formatDryRun } from "../dry-run.js";
import { listed, number, repeated } from "../option-values.js";
import { perform } from "../perform.js";
import { addClusterOptions } from "./worker.js";

type Options = Omit<RunRequest, "suite"> & {
  [flag in "agent" | "model" | "effort" | "mode" | "task" | "target"]?: string[];
} & { command?: string; commandDir?: string; matrix?: string; dryRun?: boolean };

export function addRun(program: Command): void {
  const modes = KINDS.flatMap((kind) => kind.modes.map((mode) => `  ${mode.name} (${kind.name}): ${mode.description}`));
  const agents = AGENTS.map((agent) => `  ${agent.name}: ${agent.description}`);
  const run = program
    .command("run")
    .description("run trials; the same command resumes")
    .argument("<suite>")
    .requiredOption("--out <run>", "the run's folder")
    .option("--jobs <n>", "trials at a time (default: one for each core)", number)
    .option("--dry-run", "list the trials and the most they can cost, and run none")
    .option("--only-errors", "run the trials that ended in an error again, and no other")
    .optionsGroup("What to run, in every combination:")
    .option("--agent <name>", "one agent or several", listed)
    .option("--model <provider/name>", "for agents that use one; repeat it for several", repeated)
    .option("--effort <level>", "reasoning effort, such as low,high or a number of tokens", listed)
    .option("--mode <mode>", "one mode or several (default: the kind's first)", listed)
    .option("--task <id>", "only these tasks", listed)
    .option("--target <name>", "only the tasks of these targets", listed)
    .option("--samples <n>", "trials of each task (default: 1)", number)
    .option("--matrix <file>", "all of these options as YAML; flags replace its top-level fields")
    .option("--command <line>", "what the agent `command` runs")
    .option("--command-dir <dir>", "a folder that it sees as /opt/agent")
    .optionsGroup("The model:");
  addModelOptions(run)
    .optionsGroup("Budgets, in place of the suite's or the kind's own:")
    .option("--time <duration>", "for each attempt (reach: 30m)")
    .option("--turns <n>", "model calls for each attempt (reach: 250)", number)
    .option("--queries <n>", "verifier queries for each attempt (reach: 100)", number)
    .option("--attempts <n>", "at most this many for each trial (witness: 3)", number)
    .option("--tokens <n>", "for each trial", number)
    .option("--dollars <n>", "for each trial", number)
    .option("--run-dollars <n>", "for the whole run, over all commands", number);
  addClusterOptions(run)
    .addHelpText("after", ["", "Agents:", ...agents, "", "Modes:", ...modes].join("\n"))
    .action((suite: string, { dryRun, ...options }: Options, command: Command) =>
      perform(command, async (branchmark) => {
        const request = await requestOf(suite, options);
        if (dryRun) {
          const plan = await branchmark.dryRun(request);
          return { json: plan, text: formatDryRun(plan) };
        }
        const result = await branchmark.run(request);
        const report = await branchmark.report([result.run]);
        const text = [formatReport(report), result.stopped].filter(Boolean).join("\n\n");
        return { json: { ...result, ...report }, text, failed: result.errors > 0 || result.stopped !== undefined };
      }),
    );
}

async function requestOf(suite: string, options: Options): Promise<RunRequest> {
  const { agent, model, effort, mode, task, target, command, commandDir, matrix, ...rest } = options;
  if (!agent && !matrix) throw new UsageError("Name the agents with --agent, or in a --matrix file.");
  if ((command ?? commandDir) !== undefined && !agent?.includes("command"))
    throw new UsageError("--command and --command-dir are for --agent command.");
  const agents = agent?.map((name) =>
    name === "command" && command !== undefined ? { command, dir: commandDir } : name,
  );
  const lists = Object.entries({ agents, models: model, efforts: effort, modes: mode, tasks: task, targets: target });
  const fromFile = matrix === undefined ? {} : await readMatrix(matrix);
  return { ...fromFile, ...Object.fromEntries(lists.filter(([, list]) => list)), ...rest, suite };
}
