import type { Executor } from "../../execution/coverage/executor.js";
import { Ledger } from "../../execution/coverage/ledger.js";
import type { Totals } from "../../execution/coverage/totals.js";
import { digestOf } from "../../support/hash.js";
import { countTable } from "../coverage.js";
import { baselineCounts } from "./replay.js";
import { rewardOf } from "./reward.js";
import { type Failure, FailurePicker, Runner, withRunner } from "./runs.js";
import { baselineHashes, storedInputs } from "./secrets.js";
import type { Store } from "./store.js";
import type { Input, LoadedArenaTask } from "./task.js";
import { outlineOf } from "./views/outline.js";
import { Pages } from "./views/pages.js";

/** What became of an input that an agent offered. */
export type InputStatus = "kept" | "nothing-new" | "unsteady" | "no-room" | Failure;

/** Forgetting an input that was of no use only costs running it again. */
const MOST_REMEMBERED = 500_000;

/** The baseline's coverage, which all trials of a task start from. */
export function baselineLedger(loaded: LoadedArenaTask): Promise<Ledger> {
  const { context, target, task } = loaded;
  return context.shared(`baseline ${task.id} ${digestOf([...baselineHashes(loaded)])}`, () =>
    withRunner(context, target, async (runner) => {
      const counts = await baselineCounts(runner, await storedInputs(loaded, "baseline"));
      const ledger = new Ledger(runner.table, counts);
      // The totals are worked out once here, so that each trial's copy starts with them.
      ledger.totals();
      return ledger;
    }),
  );
}

/** The coverage of one trial as it goes. It only informs the agent: the grade comes from a replay of its own. */
export class LiveCoverage {
  private readonly tried = new Set<string>();
  private readonly picker = new FailurePicker();

  private constructor(
    private readonly runner: Runner,
    private readonly store: Store,
    private readonly baselineInputs: ReadonlySet<string>,
    readonly baseline: Totals,
    readonly ledger: Ledger,
    readonly pages: Pages,
  ) {}

  static async open(loaded: LoadedArenaTask, executor: Executor, store: Store): Promise<LiveCoverage> {
    const { context, target } = loaded;
    const runner = new Runner(executor, target, await countTable(context, target));
    const ledger = (await baselineLedger(loaded)).copy();
    const baseline = ledger.totals();
    for await (const [, { profile, failure }] of runner.runAll(store.inputs.values(), ({ bytes }) => bytes)) {
      if (!failure) ledger.add(profile);
    }
    const pages = new Pages(target, ledger, await outlineOf(context, target));
    return new LiveCoverage(runner, store, baselineHashes(loaded), baseline, ledger, pages);
  }

  get reward(): number {
    return rewardOf(this.baseline, this.ledger.totals());
  }

  hasRun({ sha256 }: Input): boolean {
    return this.baselineInputs.has(sha256) || this.store.inputs.has(sha256) || this.tried.has(sha256);
  }

  /**
   * Runs inputs, and keeps those that add coverage. A few of those that fail become findings. The caller saves the
   * store.
   */
  async *offer<T extends Input>(inputs: T[], secondsUsed: () => number): AsyncGenerator<[T, InputStatus]> {
    const { ledger, runner, store } = this;
    const isNew = (slot: number): boolean => ledger.values[slot] === 0;
    for await (const [input, first] of runner.runAll(inputs, ({ bytes }) => bytes)) {
      const isPromising = !first.failure && ledger.gainsFrom(first.profile);
      const { profile, failure } = isPromising ? await runner.steady(input.bytes, first.profile, isNew) : first;
      const timed = { sha256: input.sha256, bytes: input.bytes, seconds: secondsUsed() };
      if (this.tried.size === MOST_REMEMBERED) this.tried.clear();
      this.tried.add(input.sha256);
      if (failure) {
        const isPicked = this.picker.pick(failure, profile);
        if (isPicked) store.addFinding(timed);
        yield [input, failure];
      } else if (!ledger.gainsFrom(profile)) {
        yield [input, isPromising ? "unsteady" : "nothing-new"];
      } else {
        const hasRoom = store.addInput(timed);
        if (hasRoom) ledger.add(profile);
        yield [input, hasRoom ? "kept" : "no-room"];
      }
    }
  }
}
