import { availableParallelism } from "node:os";
import { join } from "node:path";
import { activity, type Context } from "../core/context.js";
import type { LoadedTask } from "../core/kind.js";
import type { Files, Grade } from "../core/task.js";
import type { Attempt, Trial } from "../core/trial.js";
import { kindNamed } from "../kinds/registry.js";
import { Suite } from "../suites/suite.js";
import { BranchmarkError, messageOf, throwIfCancelled, UsageError } from "../support/errors.js";
import { keepWholeInGit } from "../support/git-proof.js";
import { digestOf } from "../support/hash.js";
import { withOutputFolder } from "../support/output-folder.js";
import { inParallel } from "../support/parallel.js";
import { Count, validate } from "../support/validation.js";
import { curveOfStoredHistory } from "./history/stored.js";
import {
  readRecord,
  readRun,
  runFile,
  runFormat,
  submissionFolder,
  suiteOf,
  trialDir,
  trialFile,
  trialFormat,
} from "./store.js";
import { readStoredSubmission } from "./submissions.js";

export interface RegradeOptions {
  /** Where the suite is, if it has moved since the run. */
  suite?: string;
  /** How many trials are graded at a time. The default is one for each core. */
  jobs?: number;
  /** Lets the reward of a trial that has no digests fall. Without them, a file that was lost or changed cannot be seen. */
  trustFiles?: boolean;
}

type Headline = Pick<Grade, "reward" | "normalized" | "outcome">;

export interface RegradeResult {
  run: string;
  regraded: number;
  changed: { id: string; before: Headline; after: Headline }[];
  /** These trials keep the grades that they had. */
  failures: string[];
}

/** Grades a run's kept submissions again, and stores the new grades. No agent runs. */
export async function regrade(context: Context, run: string, options: RegradeOptions): Promise<RegradeResult> {
  const jobs = validate(Count, options.jobs ?? availableParallelism(), (problem) => new UsageError(`jobs: ${problem}`));
  // A folder that is not a run is refused before it is locked.
  await readRecord(run);
  return withOutputFolder(run, "run", async () => {
    const { trials, damaged, ...record } = await readRun(run);
    const suite = await Suite.open(options.suite ?? suiteOf(run, record));
    if (suite.id !== record.suite.id) throw new BranchmarkError(`${suite.dir} is not the suite of the run ${run}.`);
    await keepWholeInGit(run, "run");
    await runFormat.write(runFile(run), { ...record, panel: suite.panel });

    const graded = trials.filter((trial) => trial.status === "graded");
    const result: RegradeResult = { run, regraded: 0, changed: [], failures: damaged };
    await activity(context, "Grading again", (update) =>
      inParallel(graded, jobs, async (trial) => {
        try {
          const before = headline(trial.grade);
          const loaded = await suite.load(context, trial.task);
          const after = headline(await regradeTrial(loaded, run, trial, options));
          if (digestOf(before) !== digestOf(after)) result.changed.push({ id: trial.id, before, after });
          result.regraded++;
          update(`${result.regraded} of ${graded.length} trials`);
        } catch (error) {
          throwIfCancelled(context.signal);
          result.failures.push(`${trial.id}: ${messageOf(error)}`);
        }
      }),
    );
    return result;
  });
}

const headline = ({ reward, normalized, outcome }: Grade): Headline => ({ reward, normalized, outcome });

async function regradeTrial(
  loaded: LoadedTask,
  run: string,
  trial: Trial & { status: "graded" },
  { trustFiles = false }: RegradeOptions,
): Promise<Grade> {
  const dir = trialDir(run, trial.id);
  const kind = kindNamed(trial.kind);
  const onFailure = (error: unknown): never => {
    throw error;
  };
  const job = { kind, loaded, signal: loaded.context.signal, onFailure };
  const attempts: Attempt[] = [];
  for (const [index, attempt] of trial.attempts.entries()) {
    const files = await readStoredSubmission(dir, index + 1, attempt.submission);
    const grade = await kind.grade(loaded, { files, refused: attempt.refused });
    const doubt = attempt.submission ? undefined : doubtAbout(files, attempt.grade, grade, trustFiles);
    if (doubt) throw new BranchmarkError(`${join(dir, submissionFolder(index + 1))} ${doubt}`);
    const curve = await curveOfStoredHistory(job, dir, index + 1, attempt.history, { files, grade });
    attempts.push({ ...attempt, grade, curve });
  }
  // A trial ends at its first pass.
  const { grade } = attempts.find((attempt) => attempt.grade.passed) ?? attempts.at(-1) ?? trial;
  if (digestOf(attempts) === digestOf(trial.attempts)) return grade;
  const curves = trial.attempts.map(({ curve }) => curve ?? null);
  const earlier = {
    at: new Date().toISOString(),
    grade: trial.grade,
    attempts: trial.attempts.map((attempt) => attempt.grade),
    ...(curves.some(Boolean) && { curves }),
  };
  const replaced = [...(trial.replaced ?? []), earlier];
  await trialFormat.write(trialFile(run, trial.id), { ...trial, attempts, grade, replaced });
  return grade;
}

/** An attempt of version 1 has no digest. This says why its files may differ from those that got the old grade. */
function doubtAbout(files: Files, before: Grade, now: Grade, trustFiles: boolean): string | undefined {
  // Version 1 stored the published reward. A fall to a stricter rule's reward says nothing of the files.
  const published = (grade: Grade): number => Number(grade.publishedReward ?? grade.reward);
  const hasFallen = published(now) < published(before);
  if (files.size === 0 && (hasFallen || now.outcome !== before.outcome)) return "is missing, or has lost its files.";
  if (!hasFallen || trustFiles) return undefined;
  const fall = `has no digest, and its reward would fall from ${before.reward} to ${now.reward}.`;
  return `${fall} If its files are as they were handed in, add --trust-files.`;
}
