// Finds the trials that runs have of a suite's tasks, whichever suite they were runs of.
import type { Context } from "../core/context.js";
import type { Trial } from "../core/trial.js";
import { entriesOf } from "../suites/parts/entries.js";
import { Suite } from "../suites/suite.js";
import { groupBy } from "../support/collections.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "../support/errors.js";
import { type RunRecord, readRun, suiteOf } from "./store.js";

export interface SuiteTrials {
  /** Each trial is here once, with `task` as the suite names it. */
  trials: Trial[];
  /** The runs that were of other suites. */
  ofOtherSuites: string[];
}

/** `moved` are suites that are no longer where their runs say. */
export async function trialsOfSuite(
  context: Context,
  suite: Suite,
  runs: string[],
  moved: string[] = [],
): Promise<SuiteTrials> {
  const known = new Map<string, Trial>();
  const ofOtherSuites: string[] = [];
  const matcher = new Matcher(context, suite);
  const movedSuites = await Promise.all(moved.map((dir) => Suite.open(dir)));
  for (const run of runs) {
    throwIfCancelled(context.signal);
    const { trials, damaged, ...record } = await readRun(run);
    if (damaged[0]) throw new BranchmarkError(damaged[0]);
    let matching = trials;
    if (record.suite.id !== suite.id) {
      const otherSuite = await suiteOfRun(run, record, movedSuites);
      matching = await matcher.translate(otherSuite, trials);
      if (matching.length === 0)
        throw new BranchmarkError(
          `${run} is a run of another suite (${record.suite.path}), and has no trial of a task that ${suite.name} has.`,
        );
      ofOtherSuites.push(run);
    }
    for (const trial of matching) {
      // A copy of a run has the same trials, and a second run of the same command has others with the same ids.
      const key = JSON.stringify([record.suite.id, trial.id, trial.finishedAt, trial.task]);
      const earlier = known.get(key);
      if (!earlier || regradedAt(trial) > regradedAt(earlier)) known.set(key, trial);
    }
  }
  return { trials: [...known.values()], ofOtherSuites };
}

function regradedAt(trial: Trial): string {
  if (trial.status !== "graded") return "";
  return trial.replaced?.at(-1)?.at ?? "";
}

async function suiteOfRun(run: string, record: RunRecord, movedSuites: Suite[]): Promise<Suite> {
  const moved = movedSuites.find(({ id }) => id === record.suite.id);
  if (moved) return moved;
  const path = suiteOf(run, record);
  const found = await Suite.open(path).catch(messageOf);
  if (typeof found !== "string" && found.id === record.suite.id) return found;
  const problem = typeof found === "string" ? found : `${path} is no longer that suite.`;
  throw new BranchmarkError(
    `${run} is a run of another suite, and only that suite says which tasks it had. ${problem} ` +
      "`calibrate --suite` names one that has moved.",
  );
}

/** Recognises a task of another suite by what it asks. An id is not enough, since two versions of a target can share one. */
class Matcher {
  private byContent: Map<string, { id: string }[]> | undefined;

  constructor(
    private readonly context: Context,
    private readonly suite: Suite,
  ) {}

  /** Returns the trials of another suite whose tasks this suite has, under its own ids. */
  async translate(other: Suite, trials: Trial[]): Promise<Trial[]> {
    this.byContent ??= groupBy(await entriesOf(this.context, this.suite), ({ content }) => content);
    const byTask = groupBy(trials, ({ task }) => task);
    const translated: Trial[] = [];
    for (const { id, content } of await entriesOf(this.context, other, [...byTask.keys()])) {
      const sameTasks = this.byContent.get(content) ?? [];
      const trialsOfTask = byTask.get(id) ?? [];
      for (const same of sameTasks) {
        for (const trial of trialsOfTask) translated.push({ ...trial, task: same.id });
      }
    }
    return translated;
  }
}
