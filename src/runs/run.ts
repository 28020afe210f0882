import { availableParallelism } from "node:os";
import { relative } from "node:path";
import type { z } from "zod";
import { createAgents } from "../agents/registry.js";
import type { Agent } from "../core/agent.js";
import { activity, type Context } from "../core/context.js";
import { contestantKey } from "../core/trial.js";
import { kindNamed } from "../kinds/registry.js";
import { Suite } from "../suites/suite.js";
import { BranchmarkError, throwIfCancelled, UsageError } from "../support/errors.js";
import { statIfPresent } from "../support/files.js";
import { withOutputFolder } from "../support/output-folder.js";
import { packageVersion } from "../support/package-files.js";
import { inParallel } from "../support/parallel.js";
import { plural } from "../support/text.js";
import { Count, validate } from "../support/validation.js";
import { mergeEntrants, type PlannedTrial, planTrials, Terms } from "./plan.js";
import { readRun, runFile, runFormat } from "./store.js";
import { runTrial } from "./trial.js";

export interface RunRequest extends z.input<typeof Terms> {
  suite: string;
  out: string;
  /** Names of built-in agents, or agents of your own. */
  agents: (string | Agent)[];
  /** As `provider/name`. Each agent that uses a model runs with each of these. */
  models?: string[];
  baseUrl?: string;
  /** Task ids. All by default. */
  tasks?: string[];
  /** Trials at a time. One for each core by default. */
  jobs?: number;
}

export interface RunResult {
  run: string;
  /** All that the request covers. */
  trials: number;
  /** Those that an earlier command had finished. */
  reused: number;
  errors: number;
}

/** Runs the trials that `out` does not have yet. Those that ended in an error are tried again. */
export async function runSuite(context: Context, request: RunRequest): Promise<RunResult> {
  const {
    suite: suiteDir,
    out,
    agents,
    models,
    baseUrl,
    tasks: ids = [],
    jobs: wantedJobs = availableParallelism(),
    ...rest
  } = request;
  const terms = validate(Terms, rest, (problems) => new UsageError(problems));
  const jobs = validate(Count, wantedJobs, (problem) => new UsageError(`jobs: ${problem}`));
  if (agents.length === 0) throw new UsageError("Name at least one agent.");
  const contenders = await createAgents({ agents, models, baseUrl });
  const suite = await Suite.open(suiteDir);
  const tasks = ids.length > 0 ? await inParallel(ids, 16, (id) => suite.task(id)) : await suite.tasks();
  if (tasks.length === 0)
    throw new BranchmarkError(`The suite ${suiteDir} has no tasks. If its \`make\` was interrupted, run that again.`);
  const plans = planTrials(tasks, contenders, terms);

  return withOutputFolder(out, "run", async () => {
    const pending = await enter(context, suite, plans, out);
    // A damaged suite or a failing build stops the run here, before any trial is spent on it.
    for (const id of new Set(pending.map(({ task }) => task.id))) {
      const held = await suite.hold(context, id);
      await kindNamed(held.task.kind).prepare(held);
    }

    const reused = plans.length - pending.length;
    let [done, passed, errors] = [reused, 0, 0];
    await activity(context, "Running trials", async (update) => {
      const show = (): void =>
        update(`${done} of ${plans.length} done, ${passed} passed just now, ${plural(errors, "error")}`);
      show();
      await inParallel(pending, jobs, async (plan) => {
        throwIfCancelled(context.signal);
        const trial = await runTrial(await suite.hold(context, plan.task.id), plan, out);
        done++;
        if (trial.status === "graded") passed += Number(trial.grade.passed);
        else {
          errors++;
          context.progress({ type: "note", text: `${trial.id}: ${trial.error}` });
        }
        show();
      });
    });
    return { run: out, trials: plans.length, reused, errors };
  });
}

/** Records the plan in the run, and returns the trials that still need running. */
async function enter(context: Context, suite: Suite, plans: PlannedTrial[], out: string): Promise<PlannedTrial[]> {
  const earlier = (await statIfPresent(runFile(out))) ? await readRun(out) : undefined;
  if (earlier && earlier.suite.id !== suite.id)
    throw new BranchmarkError(`${out} is a run of another suite (${earlier.suite.path}). Choose another folder.`);
  for (const problem of earlier?.damaged ?? [])
    context.progress({ type: "note", text: `${problem} The trial counts as not run.` });
  const graded = earlier?.trials.filter((trial) => trial.status === "graded") ?? [];
  await runFormat.write(runFile(out), {
    branchmark: packageVersion(),
    suite: { id: suite.id, path: relative(out, suite.dir) },
    panel: suite.panel,
    entrants: mergeEntrants(earlier?.entrants ?? [], plans, new Set(graded.map(contestantKey))),
  });
  const finished = new Set(graded.map((trial) => trial.id));
  return plans.filter((plan) => !finished.has(plan.id));
}
