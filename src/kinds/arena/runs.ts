import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { type CountTable, filterProfile, type Profile } from "../../execution/coverage/count-table.js";
import type { Executor } from "../../execution/coverage/executor.js";
import type { InputResult } from "../../execution/coverage/results.js";
import { coverageOf } from "../../languages/registry.js";
import { sum } from "../../support/collections.js";
import { countTable, withExecutor } from "../coverage.js";

/** A run that does not end by itself writes no profile for llvm-cov, and adds no coverage here. */
export type Failure = "crash" | "exit" | "timeout" | "out-of-memory" | "lost";

export const FAILURE_WORDS: Record<Failure, string> = {
  crash: "crashed",
  exit: "made the harness exit with an error",
  timeout: "ran out of time",
  "out-of-memory": "ran out of memory",
  lost: "killed the process that ran it",
};

export interface Run {
  /** The counts, as far as the run got. */
  profile: Profile;
  failure?: Failure;
}

/** How often `steady` runs an input again. */
const REPEATS = 2;
const NOTHING: Profile = { slots: new Uint32Array(), values: new Float64Array() };

/** Runs inputs for their profiles. */
export class Runner {
  constructor(
    private readonly executor: Executor,
    private readonly target: Target,
    readonly table: CountTable,
  ) {}

  async *runAll<T>(items: Iterable<T>, read: (item: T) => Uint8Array): AsyncGenerator<[T, Run]> {
    for await (const [item, result] of this.executor.runAll(items, read)) yield [item, this.runOf(result)];
  }

  async run(input: Uint8Array): Promise<Run> {
    return this.runOf(await this.executor.tryRun(input));
  }

  /** Runs an input again, and leaves out the new counts that do not come each time. */
  async steady(input: Uint8Array, first: Profile, isNew: (slot: number) => boolean): Promise<Run> {
    let profile = first;
    const repeats = await Promise.all(Array.from({ length: REPEATS }, () => this.run(input)));
    for (const again of repeats) {
      if (again.failure) return again;
      const repeated = new Set(again.profile.slots.filter(isNew));
      const stays = (slot: number): boolean => !isNew(slot) || repeated.has(slot);
      if (!profile.slots.every(stays)) profile = filterProfile(profile, stays);
    }
    return { profile };
  }

  private runOf(result: InputResult | undefined): Run {
    if (!result) return { profile: NOTHING, failure: "lost" };
    const { end } = result;
    const profile = this.table.profile(result);
    // Where the target is a command, any exit status is a normal end.
    const isNormal = end.outcome === "exit" && (coverageOf(this.target).anyExitIsNormal || end.code === 0);
    return end.outcome === "ok" || isNormal ? { profile } : { profile, failure: end.outcome };
  }
}

export async function withRunner<T>(
  context: Context,
  target: Target,
  work: (runner: Runner) => Promise<T>,
): Promise<T> {
  const table = await countTable(context, target);
  return withExecutor(context, target, {}, (executor) => work(new Runner(executor, target, table)));
}

/**
 * How many failing inputs of each type are examined. The limits are low because a hang takes half a minute to confirm.
 */
const MOST_FAILURES: Record<Failure, number> = { crash: 30, exit: 5, timeout: 2, "out-of-memory": 3, lost: 2 };

export const MOST_PICKED = sum(Object.values(MOST_FAILURES));

/** Picks the failing inputs that are worth a look: a few of each type, each with coverage that no earlier one had. */
export class FailurePicker {
  private readonly byFailure = new Map<Failure, { picked: number; slots: Set<number> }>();

  /** Returns whether this run is picked, and remembers it if so. */
  pick(failure: Failure, { slots }: Profile): boolean {
    const seen = this.byFailure.get(failure) ?? { picked: 0, slots: new Set() };
    this.byFailure.set(failure, seen);
    const isNovel = seen.picked === 0 || slots.some((slot) => !seen.slots.has(slot));
    if (!isNovel || seen.picked === MOST_FAILURES[failure]) return false;
    seen.picked++;
    for (const slot of slots) seen.slots.add(slot);
    return true;
  }
}
