// Reads the runs of `make --after`.
import { join } from "node:path";
import type { Context } from "../core/context.js";
import type { EarlierInput } from "../core/kind.js";
import type { Target } from "../core/target.js";
import type { Files } from "../core/task.js";
import type { Trial } from "../core/trial.js";
import type { EarlierWork, TaskPlace } from "../kinds/earlier.js";
import { kindNamed } from "../kinds/registry.js";
import { Suite } from "../suites/suite.js";
import { compareText } from "../support/collections.js";
import { BranchmarkError } from "../support/errors.js";
import { statIfPresent } from "../support/files.js";
import { digestFiles, digestOf } from "../support/hash.js";
import { suiteFolder } from "../support/starters.js";
import { type RunRecord, readRun, runFile, suiteOf, trialDir } from "./store.js";
import { readStoredSubmission } from "./submissions.js";

/** The oracle hands in the task's reference, which is no agent's work. */
const ORACLE = "oracle";

/** A graded trial of a kind whose submissions are inputs. */
interface EarlierTrial {
  run: string;
  suite: Suite;
  trial: Trial & { status: "graded" };
}

/** Returns the work by target's name. Each run must be on one of the targets, and each target must be in one of the runs. */
export async function readEarlier(
  context: Context,
  runs: string[],
  kind: string,
  targets: Target[],
): Promise<Map<string, EarlierWork>> {
  const byRun: EarlierTrial[][] = [];
  for (const run of runs) byRun.push(await trialsWithInputs(context, run, targets));
  const earlierTrials = byRun.flat();
  const work = new Map<string, EarlierWork>();
  for (const { name } of targets) {
    const onTarget = earlierTrials.filter(({ trial }) => trial.target === name);
    if (onTarget.length === 0)
      throw new BranchmarkError(
        `No run given with --after has a trial on ${name}. Add one that has, or make ${name} in a command of its own.`,
      );
    work.set(name, await workOf(context, onTarget, kind));
  }
  return work;
}

async function trialsWithInputs(context: Context, run: string, targets: Target[]): Promise<EarlierTrial[]> {
  const { trials, damaged, ...record } = await readRun(run);
  if (damaged[0]) throw new BranchmarkError(damaged[0]);
  const usable = trials.filter((trial) => trial.status === "graded").filter(({ kind }) => kindNamed(kind).inputsOf);
  if (usable.length === 0) throw new BranchmarkError(`The run ${run} has no graded trial that hands in inputs.`);

  const names = new Set(usable.map(({ target }) => target));
  const shared = targets.filter(({ name }) => names.has(name));
  if (shared.length === 0) {
    const wanted = targets.map(({ name }) => name).join(" or ");
    throw new BranchmarkError(`The run ${run} is on another target: ${[...names].sort().join(", ")}, not ${wanted}.`);
  }
  const suite = await suiteOfRun(run, record);
  for (const { name, buildDigest } of shared) {
    // Other seeds or another description leave the program the same.
    const targetOfRun = await suite.target(name, context);
    if (targetOfRun.buildDigest !== buildDigest)
      throw new BranchmarkError(
        `The run ${run} is on another target: its ${name} has another source, harness or build.`,
      );
  }
  return usable.sort((a, b) => compareText(a.id, b.id)).map((trial) => ({ run, suite, trial }));
}

async function suiteOfRun(run: string, record: RunRecord): Promise<Suite> {
  const path = suiteOf(run, record);
  const isThere = await statIfPresent(join(suiteFolder(path), "suite.json"));
  const suite = isThere ? await Suite.open(path) : undefined;
  if (suite && suite.id === record.suite.id) return suite;
  throw new BranchmarkError(
    `The suite of the run ${run} is no longer at ${path}, and only it says which program the run was on. ` +
      `Put it back, or write its new place as suite.path in ${runFile(run)}.`,
  );
}

/** Reads every submission once, so that a damaged one is refused before any work. */
async function workOf(context: Context, earlierTrials: EarlierTrial[], kind: string): Promise<EarlierWork> {
  const byAgents = earlierTrials.filter(({ trial }) => trial.agent !== ORACLE);
  const submissions: string[][] = [];
  for (const earlier of byAgents) {
    for await (const files of submissionsOf(earlier)) submissions.push([earlier.trial.task, digestFiles(files)]);
  }

  const places = new Map<string, TaskPlace>();
  for (const { suite, trial } of earlierTrials) {
    if (trial.kind === kind) places.set(`${suite.id} ${trial.task}`, { suite: suite.name, id: trial.task });
  }
  const tasks = [...places.values()];
  return { digest: digestOf([submissions, tasks]), tasks, inputs: () => inputsOf(context, byAgents) };
}

async function* submissionsOf({ run, trial }: EarlierTrial): AsyncIterable<Files> {
  for (const [index, { submission }] of trial.attempts.entries())
    yield await readStoredSubmission(trialDir(run, trial.id), index + 1, submission);
}

async function* inputsOf(context: Context, earlierTrials: EarlierTrial[]): AsyncIterable<EarlierInput> {
  for (const earlier of earlierTrials) {
    const { kind, task } = earlier.trial;
    const loaded = await earlier.suite.load(context, task);
    for await (const files of submissionsOf(earlier)) {
      const inputs = (await kindNamed(kind).inputsOf?.(loaded, files)) ?? [];
      for (const bytes of inputs) yield { bytes, task };
    }
  }
}
