import { availableParallelism } from "node:os";
import { z } from "zod";
import { activity, type Context } from "../core/context.js";
import type { LoadedTask } from "../core/kind.js";
import { kindNamed } from "../kinds/registry.js";
import { Suite } from "../suites/suite.js";
import { groupBy } from "../support/collections.js";
import { BranchmarkError, FatalError, messageOf, throwIfCancelled, UsageError } from "../support/errors.js";
import { inParallel } from "../support/parallel.js";
import { shuffled } from "../support/random.js";
import { Count, Duration, Seed, validate } from "../support/validation.js";
import { refuseStrayKeys } from "../targets/key-record.js";
import { type Card, cardOf, type Entry } from "./card.js";
import { underLoad } from "./load.js";
import { auditTask, type Check, type Problem, repeatGrade } from "./task.js";

export type { Card };

const Options = z.strictObject({
  /** Checks only the tasks of these targets. The card still describes them all. */
  targets: z.array(z.string()).default([]),
  /** Checks only this many tasks, drawn by `seed`. */
  sample: Count.optional(),
  seed: Seed,
  /** How often each reference is graded again under load. */
  repeats: Count.default(2),
  /** Adds the score of the fuzzer baseline, with this time for each task. */
  fuzzer: Duration.optional(),
  jobs: Count.default(availableParallelism),
});
export type CheckOptions = z.input<typeof Options>;

const CONCURRENT_READS = 16;

/** Checks that a suite's tasks are intact, solvable, hard to cheat and graded repeatably, and describes the suite. */
export async function checkSuite(context: Context, dir: string, options: CheckOptions): Promise<Card> {
  const parsed = validate(Options, options, (problem) => new UsageError(problem));
  const { targets, sample, seed, repeats, fuzzer, jobs } = parsed;
  const suite = await Suite.open(dir);
  const wanted = new Set(suite.idsOf(targets));
  if (wanted.size === 0) throw new BranchmarkError(`${dir} has no tasks to check.`);
  const problems: Problem[] = [];
  /** One task's failure must not hide what is wrong with the others. */
  const orRecordProblem = <T>(task: string, check: Check, work: Promise<T>): Promise<T | undefined> =>
    work.catch((error: unknown) => {
      throwIfCancelled(context.signal);
      if (error instanceof FatalError) throw error;
      problems.push({ task, check, detail: messageOf(error) });
      return undefined;
    });

  const read = await inParallel(suite.ids, CONCURRENT_READS, async (id): Promise<Entry | undefined> => {
    const loaded = await orRecordProblem(id, "files", suite.load(context, id));
    return loaded && { task: loaded.task, target: loaded.target };
  });
  const entries = read.filter((entry) => entry !== undefined);
  for (const [{ task, target }] of groupBy(entries, ({ task }) => task.target).values())
    await orRecordProblem(task.id, "keys", refuseStrayKeys(target));
  const candidates = entries.filter(({ task }) => wanted.has(task.id));
  const drawn = new Set(shuffled(candidates, seed, ({ task }) => task.id).slice(0, sample));
  const chosen = entries.filter((entry) => drawn.has(entry));
  const checkEach = (text: string, work: (loaded: LoadedTask, entry: Entry) => Promise<Problem[]>): Promise<unknown> =>
    activity(context, text, (update) => {
      let done = 0;
      return inParallel(chosen, jobs, async (entry) => {
        const checking = suite.load(context, entry.task.id).then((loaded) => work(loaded, entry));
        const found = await orRecordProblem(entry.task.id, "error", checking);
        problems.push(...(found ?? []));
        done++;
        update(`${done} of ${chosen.length}`);
      });
    });

  await checkEach("Checking tasks", async (loaded, entry) => {
    await kindNamed(loaded.task.kind).prepare(loaded);
    entry.audited = await auditTask(loaded, fuzzer);
    return entry.audited.problems;
  });
  await underLoad(context, () =>
    checkEach("Grading again under load", async (loaded, { audited }) =>
      audited ? repeatGrade(loaded, audited, repeats) : [],
    ),
  );
  const order = new Map(suite.ids.map((id, index) => [id, index]));
  problems.sort((a, b) => (order.get(a.task) ?? 0) - (order.get(b.task) ?? 0));
  return cardOf(suite, entries, problems);
}
