import { existsSync } from "node:fs";
import { join } from "node:path";
import { activity, type Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { TrialScanner } from "../../runs/scan.js";
import { historyFolder, type RunRecord, submissionFolder, trialDir } from "../../runs/store.js";
import { Suite } from "../../suites/suite.js";
import { BranchmarkError, throwIfCancelled } from "../../support/errors.js";
import type { Skipped } from "../contract.js";

export interface Verified {
  tasks: string[];
  targets: Target[];
}

/** Checks every task, answer and target of a run's suite against its digest. */
export async function verifySuite(context: Context, dir: string, record: RunRecord): Promise<Verified> {
  const suite = await Suite.open(dir);
  if (suite.id !== record.suite.id) throw new BranchmarkError(`${dir} is not the suite that the run was made on.`);
  const tasks = (await suite.tasks()).map(({ id }) => id);
  const targets = new Set<Target>();
  await activity(context, "Checking the suite", async () => {
    for (const id of tasks) {
      throwIfCancelled(context.signal);
      targets.add((await suite.load(context, id)).target);
    }
  });
  return { tasks, targets: [...targets] };
}

/** The trials that are finished, and have every submission that their grades rest on. */
export async function finishedTrials(
  context: Context,
  run: string,
): Promise<{ finished: string[]; skipped: Skipped[] }> {
  const scanner = new TrialScanner(run, (trial) => {
    const attempts = trial.status === "graded" ? trial.attempts : [];
    // An empty submission needs no folder, since git keeps no empty one.
    const folders = attempts.flatMap(({ submission, history }, index) => [
      ...(submission?.files === 0 ? [] : [submissionFolder(index + 1)]),
      ...(history === undefined ? [] : [historyFolder(index + 1)]),
    ]);
    const missing = folders.find((name) => !existsSync(join(trialDir(run, trial.id), name)));
    if (missing) throw new Error(`its ${missing}/ is missing`);
  });
  const { trials, problems } = await scanner.scan(context.signal);
  const finished: string[] = [];
  const skipped = problems.map((reason) => ({ what: run, reason }));
  for (const trial of trials) {
    if (trial.state === "finished") finished.push(trial.id);
    else skipped.push({ what: trial.id, reason: trial.state === "damaged" ? trial.problem : "it is not finished" });
  }
  return { finished, skipped };
}

/** What another machine has yet to fetch before it can grade. */
export function fetchNotes(targets: Target[]): string[] {
  const names = targets.flatMap(({ name, source }) => (source.type === "bundled" ? [] : [name]));
  const images = new Set(targets.flatMap((target) => ("image" in target && target.image ? [target.image] : [])));
  return [
    ...(names.length > 0 ? [`The first regrade fetches the pinned source of ${names.join(", ")}.`] : []),
    ...[...images].map((image) => `Grading needs the image ${image}, which is not in the archive.`),
  ];
}
