import { join } from "node:path";
import { z } from "zod";
import type { AgentJobRunner } from "../core/agent-job.js";
import type { Context } from "../core/context.js";
import type { Footprint } from "../core/footprint.js";
import { HistoryPlace } from "../core/history.js";
import type { MakeJob, Yield } from "../core/kind.js";
import { earlierDir, keptInputs, keptTasks } from "../kinds/earlier.js";
import { kindNamed } from "../kinds/registry.js";
import { groupBy } from "../support/collections.js";
import { FatalError } from "../support/errors.js";
import { statIfPresent } from "../support/files.js";
import { withLock } from "../support/lock.js";
import { packageVersion } from "../support/package-files.js";
import { FILE_JOBS, inParallel } from "../support/parallel.js";
import { suiteFolder } from "../support/starters.js";
import { Name, Sha256 } from "../support/validation.js";
import { Exclusion } from "./parts/exclusion.js";
import { Suite } from "./suite.js";

/** One unit of `make`, for this machine or another. */
export const UnitJob = z.object({
  type: z.literal("unit"),
  branchmark: z.string(),
  suite: z.string(),
  kind: z.string(),
  target: Name,
  /** The number of the unit's stage, and the unit's index in that stage. */
  place: z.tuple([z.int(), z.int()]),
  unit: z.unknown(),
  /** Suites with which no new task may share anything. */
  exclude: z.array(z.string()).optional(),
  /** The digest of what earlier runs did on the target, which has been copied into the suite. */
  after: Sha256.optional(),
  history: HistoryPlace.optional(),
});
export type UnitJob = z.infer<typeof UnitJob>;

export interface UnitResult {
  yield?: Yield;
}

/** Units on several machines add to one index, so each change starts from the index as it is now. */
export function changeSuite<T>(context: Context, dir: string, change: (suite: Suite) => Promise<T>): Promise<T> {
  return withLock(join(dir, "private/work/.index.lock"), context.signal, async () => change(await Suite.open(dir)));
}

/**
 * Performs a unit on this machine. `jobs` gives how many concurrent jobs the unit may run at the moment. In the
 * messages, "It" is the worker, which the caller names.
 */
export async function performUnit(
  context: Context,
  { branchmark, suite: dir, kind, target: name, place, unit, exclude = [], after, history }: UnitJob,
  jobs: () => number,
  agent?: AgentJobRunner,
): Promise<UnitResult> {
  if (branchmark !== packageVersion())
    throw new FatalError(`It has Branchmark ${packageVersion()}, and the suite is being made with ${branchmark}.`);
  for (const needed of [dir, ...exclude]) await checkVisible(needed);
  const suite = await Suite.open(dir);
  const workDir = suite.workDir(name, kind);
  const target = await suite.target(name, context);
  const isOwn = (task: { kind: string; target: string }): boolean => task.kind === kind && task.target === name;
  let exclusion: Promise<Exclusion> | undefined;
  const excludes = async (footprint: Footprint): Promise<boolean> => {
    exclusion ??= Exclusion.of(context, exclude, target);
    return (await exclusion).covers(footprint);
  };
  const job: MakeJob = {
    context,
    workDir,
    jobs,
    agent,
    target,
    history,
    ...(after && earlierWork(context, earlierDir(workDir, after))),
    excludes: exclude.length > 0 ? excludes : undefined,
    existing: async () => (await Suite.open(dir)).tasks(isOwn),
    async loadExisting() {
      const current = await Suite.open(dir);
      return inParallel(await current.tasks(isOwn), FILE_JOBS, ({ id }) => current.load(context, id));
    },
    add: (tasks) => changeSuite(context, dir, (current) => current.addTasks(tasks)),
  };
  // A worker that was given up as dead may only be slow, so two workers can have the same unit.
  const lock = join(workDir, `.unit-${place.join("-")}.lock`);
  const made = await withLock(lock, context.signal, () => kindNamed(kind).make.perform(unit, job));
  return { yield: made };
}

async function checkVisible(suite: string): Promise<void> {
  if (!(await statIfPresent(join(suiteFolder(suite), "suite.json"))))
    throw new FatalError(`It cannot see ${suite}. Every machine needs that folder at the same path.`);
}

function earlierWork(context: Context, dir: string): Pick<MakeJob, "earlier" | "earlierTasks"> {
  return {
    earlier: () => keptInputs(dir),
    async earlierTasks() {
      const bySuite = groupBy(await keptTasks(dir), ({ suite }) => suite);
      const loaded = await inParallel([...bySuite], 1, async ([path, tasks]) => {
        await checkVisible(path);
        const suite = await Suite.open(path);
        return inParallel(tasks, FILE_JOBS, ({ id }) => suite.load(context, id));
      });
      return loaded.flat();
    },
  };
}
