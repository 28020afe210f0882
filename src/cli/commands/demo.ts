import { join } from "node:path";
import type { Command } from "commander";
import { resolveEndpoint } from "../../agents/models/endpoint.js";
import type { Branchmark } from "../../branchmark.js";
import { formatReport } from "../../report/terminal.js";
import { BranchmarkError, UsageError } from "../../support/errors.js";
import { shellQuote } from "../../support/text.js";
import { number, repeated } from "../option-values.js";
import { perform, type Result } from "../perform.js";

interface Options {
  target: string;
  out: string;
  count: number;
  time: string;
  fuzzerTime: string;
  model?: string[];
  baseUrl?: string;
  mode?: string;
}

/** Far below a real trial's budget, so that a first try of a model is quick and cheap. */
const MODEL_BUDGET = { time: "5m", turns: 30, queries: 10 };
const MODEL_JOBS = 4;
const CAMPAIGNS = 2;

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("the whole job in one command: mine tasks, run the baselines and any model, and print the leaderboard")
    .option("--model <provider/name>", "also run the built-in agent with this model", repeated)
    .option("--base-url <url>", "the model's endpoint")
    .option("--mode <mode>", "as for run")
    .option("--target <target>", "the program to mine", "lua")
    .option("--count <n>", "tasks", number, 12)
    .option("--time <duration>", "length of each of two fuzzing campaigns", "60s")
    .option("--fuzzer-time <duration>", "the fuzzer baseline's budget for each task", "15s")
    .option("--out <dir>", "where the suite and the run go", "branchmark-demo")
    .action((options: Options, command: Command) =>
      perform(command, (branchmark) => demo(branchmark, options), { installs: true }),
    );
}

async function demo(branchmark: Branchmark, options: Options): Promise<Result> {
  const { target, out, count, time, fuzzerTime, model, baseUrl, mode } = options;
  // A wrong model name or a missing key should show now, not after the mining.
  for (const name of model ?? []) resolveEndpoint(name, process.env, { baseUrl });
  if (baseUrl && !model) throw new UsageError("--base-url is for a model. Name one with --model PROVIDER/NAME.");
  const { checks } = await branchmark.doctor({ targets: [target] });
  const failed = checks.find((check) => !check.ok);
  if (failed) throw new BranchmarkError(failed.detail);

  const suite = join(out, "suite");
  const run = join(out, "run");
  await branchmark.make({ kind: "reach", targets: [target], out: suite, count, time, campaigns: CAMPAIGNS });

  const trials = { suite, out: run, modes: mode ? [mode] : [] };
  let { errors } = await branchmark.run({ ...trials, agents: ["oracle", "fuzzer", "nop"], time: fuzzerTime });
  if (model) {
    const withModel = { agents: ["builtin"], models: model, baseUrl, jobs: MODEL_JOBS, ...MODEL_BUDGET };
    const result = await branchmark.run({ ...trials, ...withModel });
    errors += result.errors;
  }

  const report = await branchmark.report([run]);
  const next = `Transcripts and submissions are in ${run}. To list the tasks: npx branchmark tasks ${shellQuote(suite)}`;
  return { json: { suite, run, ...report }, text: `${formatReport(report)}\n\n${next}`, failed: errors > 0 };
}
