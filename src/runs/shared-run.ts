// A run's folder once workers have written to it. They go on when the command that sent their trials has died.
import { join } from "node:path";
import { z } from "zod";
import { contestantKey } from "../core/trial.js";
import { listIfPresent, makeDir, statIfPresent } from "../support/files.js";
import { digestOf } from "../support/hash.js";
import { withLock } from "../support/lock.js";
import { StoredFormat } from "../support/stored.js";
import { type ContestantRecord, type RunRecord, trialDir, trialFile, trialFormat } from "./store.js";
import { runTrial } from "./trial.js";

const WorkerVersions = z.object({ contestant: z.string(), versions: z.record(z.string(), z.string()) });
const versionsFormat = new StoredFormat("worker-versions", 1, WorkerVersions);

const workersDir = (run: string): string => join(run, "workers");

export const markShared = (run: string): Promise<string> => makeDir(workersDir(run));
export const isShared = async (run: string): Promise<boolean> => (await statIfPresent(workersDir(run))) !== undefined;

/** A worker that counts as dead may only be slow. Whoever gets its trial waits for it, and keeps the grade that it gave. */
export const runTrialOnce: typeof runTrial = (loaded, plan, run, control) =>
  withLock(join(trialDir(run, plan.id), ".lock"), control?.signal, async () => {
    const earlier = await trialFormat.readIfPresent(trialFile(run, plan.id)).catch(() => undefined);
    return earlier?.status === "graded" ? earlier : runTrial(loaded, plan, run, control);
  });

/** Only the holder of the run's lock writes `run.json`, so a worker leaves its versions beside it. */
export async function saveVersions(run: string, contestant: string, versions: Record<string, string>): Promise<void> {
  const path = join(workersDir(run), `${digestOf([contestant, versions]).slice(0, 16)}.json`);
  if (!(await statIfPresent(path))) await versionsFormat.write(path, { contestant, versions });
}

/** Reads the versions that workers have saved, each with the record of the contestant that it is for. */
export async function workersVersions(
  run: string,
  record: RunRecord,
): Promise<{ contestant: ContestantRecord; versions: Record<string, string> }[]> {
  const names = await listIfPresent(workersDir(run));
  const files = names.filter((name) => /^\w+\.json$/.test(name));
  const saved = await Promise.all(files.map((name) => versionsFormat.read(join(workersDir(run), name))));
  return saved.flatMap(({ contestant: key, versions }) => {
    const contestant = record.entrants.find((candidate) => contestantKey(candidate) === key);
    return contestant ? [{ contestant, versions }] : [];
  });
}
