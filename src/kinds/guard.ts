// Every kind's grader and episodes pass through here, so that no kind takes a fault of the machine for the agent's.
import { setTimeout as sleep } from "node:timers/promises";
import type { Tool } from "../core/agent.js";
import type { Context } from "../core/context.js";
import type { SnapshotGrading } from "../core/curve.js";
import type { Episode, EpisodeSetup, LoadedTask, TaskKind } from "../core/kind.js";
import type { Grade, Submission } from "../core/task.js";
import { Interrupted, isLackOfRoom, MachineFault, throwIfCancelled } from "../support/errors.js";

const TRIES = 3;
/** Lets a disk that is full for a moment recover. */
const PAUSE_MS = 500;

export function guarded(kind: TaskKind): TaskKind {
  return {
    ...kind,
    grade: (loaded, submission, signal) => gradeUndisturbed(kind, loaded, submission, signal),
    snapshots: kind.snapshots && snapshotsUndisturbed(kind.snapshots),
    begin: (loaded, setup) => beginUndisturbed(kind, loaded, setup),
  };
}

async function withWholeCache<T>({ cache }: Context, work: () => Promise<T>): Promise<T> {
  await cache.repair();
  return cache.failOnDamage(work);
}

function gradeUndisturbed(
  kind: TaskKind,
  loaded: LoadedTask,
  submission: Submission,
  signal: AbortSignal | undefined,
): Promise<Grade> {
  const isDoubtful = (grade: Grade, sawKill: boolean): boolean =>
    grade.normalized < 1 && (sawKill || hintsAtKill(grade));
  return undisturbed(loaded, signal, (whole) => kind.grade(whole, submission, signal), isDoubtful);
}

function snapshotsUndisturbed({ most, scoreAll }: SnapshotGrading<LoadedTask>): SnapshotGrading<LoadedTask> {
  if (!scoreAll) return { most };
  const isDoubtful = (_: unknown, sawKill: boolean): boolean => sawKill;
  return {
    most,
    scoreAll: (loaded, snapshots, last, signal) =>
      undisturbed(loaded, signal, (whole) => scoreAll(whole, snapshots, last, signal), isDoubtful),
  };
}

/**
 * Grades again after a fault of the machine, and after a kill that may have cost the submission something. A kill
 * that comes every time is the submission's own, so its grade stands.
 */
async function undisturbed<T>(
  loaded: LoadedTask,
  signal: AbortSignal | undefined,
  grade: (loaded: LoadedTask) => Promise<T>,
  isDoubtful: (result: T, sawKill: boolean) => boolean,
): Promise<T> {
  const { context } = loaded;
  for (let tries = 1; ; tries++) {
    const killsBefore = context.kills();
    const sawKill = (): boolean => context.kills() > killsBefore;
    try {
      const result = await withWholeCache(context, () => grade(sinceLastRepair(loaded)));
      if (!isDoubtful(result, sawKill()) || tries === TRIES) return result;
    } catch (error) {
      const isTransient = error instanceof MachineFault || isLackOfRoom(error) || sawKill();
      if (error instanceof Interrupted || !isTransient || tries === TRIES) throw error;
      await sleep(PAUSE_MS * (tries - 1));
    }
    throwIfCancelled(signal);
    throwIfCancelled(context.signal);
  }
}

/** How shells and the languages' libraries report a child process that SIGKILL has ended. */
const KILL_IN_WORDS = /SIGKILL|\b(signal 9|(code|status|value) (137|-9))\b/;

/**
 * The sandbox does not see a kill of a process below its command. Such a kill shows only in the grade: a test's process
 * has crashed, or the test has failed just once.
 */
function hintsAtKill(grade: Grade): boolean {
  return ["crashed", "flaky"].includes(grade.outcome) || KILL_IN_WORDS.test(JSON.stringify(grade));
}

const copies = new WeakMap<LoadedTask, { damages: number; copy: LoadedTask }>();

/** A kind may cache, under a task's object, what it read from the cache. So after damage it is given a new object. */
function sinceLastRepair(loaded: LoadedTask): LoadedTask {
  const { damages } = loaded.context.cache;
  if (damages === 0) return loaded;
  const known = copies.get(loaded);
  if (known?.damages === damages) return known.copy;
  const copy = { ...loaded };
  copies.set(loaded, { damages, copy });
  return copy;
}

/** A tool's call cannot be repeated, so damage during one is an error. The agent's clock stands still for a repair. */
async function beginUndisturbed(kind: TaskKind, loaded: LoadedTask, setup: EpisodeSetup): Promise<Episode> {
  const { context } = loaded;
  const episode = await withWholeCache(context, () => kind.begin(sinceLastRepair(loaded), setup));
  const guard = (tool: Tool): Tool => ({
    ...tool,
    async call(input, signal) {
      const repair = (): Promise<void> => context.cache.repair();
      await (setup.clock ? setup.clock.paused(repair) : repair());
      return context.cache.failOnDamage(() => tool.call(input, signal));
    },
  });
  return {
    ...episode,
    tools: episode.tools.map(guard),
    placeReference: () => withWholeCache(context, () => episode.placeReference()),
    collect: () => withWholeCache(context, () => episode.collect()),
    peek: () => withWholeCache(context, episode.peek ?? episode.collect),
  };
}
