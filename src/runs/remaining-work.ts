import { relative } from "node:path";
import type { Usage } from "../core/agent.js";
import { contestantKey, type Trial } from "../core/trial.js";
import { totalUsage } from "../core/usage.js";
import type { Suite } from "../suites/suite.js";
import { BranchmarkError } from "../support/errors.js";
import { statIfPresent } from "../support/files.js";
import { packageVersion } from "../support/package-files.js";
import { inParallel } from "../support/parallel.js";
import { isStarter } from "../support/starters.js";
import { mergeContestants } from "./contestants.js";
import type { PlannedTrial } from "./plan.js";
import type { ResolvedRequest } from "./request.js";
import { isShared } from "./shared-run.js";
import { Spend } from "./spend.js";
import { CONCURRENT_READS, type RunRecord, readRun, runFile, trialDir, trialIds } from "./store.js";
import { usageIn } from "./transcript.js";

/** What is left to do of a plan, given what the run's folder already holds. */
export interface RemainingWork {
  /** The run's record, with the plan's contestants added. */
  record: RunRecord;
  /** The plan's trials that have a grade. */
  reused: Trial[];
  /** The trials to run, in order. */
  pending: PlannedTrial[];
  /** All that the folder has cost so far, whatever the plan. */
  spend: Spend;
  /** What each trial without a grade has cost so far, by its id. */
  earlierTries: Map<string, Usage>;
  /** One message for each trial file that could not be read. */
  damaged: string[];
}

/** Compares a plan with the run's folder. It writes nothing. */
export async function readRemainingWork(
  suite: Suite,
  plans: PlannedTrial[],
  { out, onlyErrors }: ResolvedRequest,
): Promise<RemainingWork> {
  const hasRun = (await statIfPresent(runFile(out))) !== undefined;
  const earlier = hasRun ? await readRun(out) : undefined;
  if (!earlier && onlyErrors) throw new BranchmarkError(`${out} holds no run, so it has no errors to try again.`);
  if (earlier && earlier.suite.id !== suite.id)
    throw new BranchmarkError(`${out} is a run of another suite (${earlier.suite.path}). Choose another folder.`);
  const trials = new Map(earlier?.trials.map((trial) => [trial.id, trial]));
  const { spend, earlierTries } = await readSpend(out, trials);

  const recorded = earlier?.entrants ?? [];
  const graded = [...trials.values()].filter(({ status }) => status === "graded");
  // A contestant's settings are fixed by its first grade. With workers they are fixed from the start, since a worker
  // may still be finishing a trial that an earlier command sent.
  const fixed = (await isShared(out)) ? recorded : graded;
  const withStatus = (status: Trial["status"] | undefined): PlannedTrial[] =>
    plans.filter(({ id }) => trials.get(id)?.status === status);
  const unfinished = onlyErrors ? [] : withStatus(undefined);
  return {
    record: {
      branchmark: packageVersion(),
      suite: { id: suite.id, path: isStarter(suite.name) ? suite.name : relative(out, suite.dir) },
      panel: suite.panel,
      entrants: mergeContestants(recorded, plans, new Set(fixed.map(contestantKey))),
    },
    reused: withStatus("graded").flatMap(({ id }) => trials.get(id) ?? []),
    // Errors come last, so that those which always recur cannot keep the other trials from starting.
    pending: [...unfinished, ...withStatus("error")],
    spend,
    earlierTries,
    damaged: earlier?.damaged ?? [],
  };
}

/** A graded trial records its own usage. That of any other is read from its transcripts. */
async function readSpend(
  run: string,
  trials: Map<string, Trial>,
): Promise<Pick<RemainingWork, "spend" | "earlierTries">> {
  const spend = new Spend();
  const earlierTries = new Map<string, Usage>();
  await inParallel(await trialIds(run), CONCURRENT_READS, async (id) => {
    const trial = trials.get(id);
    if (trial?.status === "graded") {
      spend.add(trial.usage);
      return;
    }
    const calls = await usageIn(trialDir(run, id));
    for (const usage of calls) spend.add(usage);
    earlierTries.set(id, totalUsage(calls));
  });
  return { spend, earlierTries };
}
