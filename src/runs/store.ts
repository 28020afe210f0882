// The files of a run's folder: where they are, and what they hold.
import { join } from "node:path";
import { z } from "zod";
import { Budget } from "../core/agent.js";
import { Panel } from "../core/panel.js";
import { Contestant, contestantKey, Trial } from "../core/trial.js";
import { BranchmarkError, messageOf } from "../support/errors.js";
import { listIfPresent, statIfPresent } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { inParallel } from "../support/parallel.js";
import { absoluteSuite } from "../support/starters.js";
import { StoredFormat } from "../support/stored.js";

/** How many of a run's small files are read at a time. */
export const CONCURRENT_READS = 16;
const MAX_LABEL_LENGTH = 80;

/** A contestant as a run records it, with the budget and the settings that all its trials share. */
export const ContestantRecord = Contestant.extend({
  budget: Budget,
  settings: z.record(z.string(), z.string()),
  /** How many trials were asked for. */
  planned: z.int(),
  /** The versions of Branchmark and the programs around it. There are several sets if they changed during the run. */
  versions: z.array(z.record(z.string(), z.string())),
});
export type ContestantRecord = z.infer<typeof ContestantRecord>;

export const RunRecord = z.object({
  branchmark: z.string(),
  /** The path is from the run's folder, or is a starter's name. */
  suite: z.object({ id: z.string(), path: z.string() }),
  /** The run's contestants. Released runs store them under this name. */
  entrants: z.array(ContestantRecord),
  /** A copy of the suite's panel, for a report that cannot find the suite. */
  panel: Panel.optional(),
});
export type RunRecord = z.infer<typeof RunRecord>;

export const runFormat = new StoredFormat("run", 1, RunRecord);
/** A trial of version 1 has no digests of submissions, no curves and no replaced grades. */
export const trialFormat = new StoredFormat("trial", 2, Trial, 1);

export const runFile = (run: string): string => join(run, "run.json");
export const suiteOf = (run: string, { suite }: RunRecord): string => absoluteSuite(suite.path, run);
export const trialDir = (run: string, id: string): string => join(run, "trials", id);
export const submissionFolder = (attempt: number): string => (attempt === 1 ? "submission" : `submission-${attempt}`);
export const historyFolder = (attempt: number): string => `${submissionFolder(attempt)}-history`;
/** A trial is finished once this file exists. */
export const trialFile = (run: string, id: string): string => join(trialDir(run, id), "trial.json");

/** An id depends on nothing but what is measured, so the same command finds the same trials. */
export function trialId(task: string, contestant: Contestant, sample: number): string {
  const label = [contestant.agent, contestant.model, contestant.effort, contestant.mode]
    .filter(Boolean)
    .join("_")
    .replace(/[^\w-]+/g, "-")
    .slice(0, MAX_LABEL_LENGTH);
  return `${task}/${label}_${sha256(contestantKey(contestant)).slice(0, 8)}_${sample}`;
}

export interface StoredRun extends RunRecord {
  trials: Trial[];
  /** One message for each trial file that could not be read. */
  damaged: string[];
}

export async function readRecord(run: string): Promise<RunRecord> {
  const record = await runFormat.readIfPresent(runFile(run));
  if (record) return record;
  if (await statIfPresent(run)) throw new BranchmarkError(`${run} is not a run: it has no run.json.`);
  throw new BranchmarkError(`The run ${run} does not exist.`);
}

/** Lists every trial that was ever begun. */
export async function trialIds(run: string): Promise<string[]> {
  const tasks = await listIfPresent(join(run, "trials"));
  const ids = await inParallel(tasks, CONCURRENT_READS, async (task) => {
    const names = await listIfPresent(trialDir(run, task));
    return names.map((name) => `${task}/${name}`);
  });
  return ids.flat();
}

export async function readRun(run: string): Promise<StoredRun> {
  const record = await readRecord(run);
  const ids = await trialIds(run);
  // Each is a trial, the message of why it cannot be read, or undefined if the trial is unfinished.
  const read = await inParallel(ids, CONCURRENT_READS, (id) =>
    trialFormat.readIfPresent(trialFile(run, id)).catch(messageOf),
  );
  return {
    ...record,
    trials: read.filter((trial) => typeof trial === "object"),
    damaged: read.filter((trial) => typeof trial === "string"),
  };
}
