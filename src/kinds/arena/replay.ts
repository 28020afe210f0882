import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { addProfile, filterProfile, type Profile } from "../../execution/coverage/count-table.js";
import { Ledger } from "../../execution/coverage/ledger.js";
import type { Totals } from "../../execution/coverage/totals.js";
import { BranchmarkError, throwIfCancelled } from "../../support/errors.js";
import { countTable } from "../coverage.js";
import { type Failure, FailurePicker, type Runner, withRunner } from "./runs.js";
import type { Input } from "./task.js";

/**
 * How many times the inputs are replayed, each time in a new fork server. Where coverage varies, more rounds are
 * needed, or else one input in thousands would keep a gain by luck.
 */
const ROUNDS = { steady: 5, varying: 15 };

export interface Replay<T extends Input> {
  baseline: Totals;
  final: Totals;
  /** The totals after each input that was the first to cover something, in the order given. */
  steps: { input: T; totals: Totals }[];
  /** How many inputs did not end by themselves. `picked` is a sample of them. */
  failed: number;
  picked: { input: T; failure: Failure }[];
  /** Whether any coverage differed between two rounds. */
  varied: boolean;
  /**
   * The counts that a replay of only some of the inputs gives. `added` is the sum of their profiles in the first round.
   */
  countsWith(some: Iterable<T>, added: Float64Array): Float64Array;
}

/**
 * Returns the summed counts of the baseline. If a slower machine stops one of its inputs, what that input had reached
 * still counts, so that no submission can gain it.
 */
export async function baselineCounts(runner: Runner, inputs: Input[]): Promise<Float64Array> {
  const sums = new Float64Array(runner.table.size);
  for await (const [{ sha256 }, { profile, failure }] of runner.runAll(inputs, ({ bytes }) => bytes)) {
    if (failure === "lost") throw new BranchmarkError(`The baseline's input ${sha256} takes the fork server down.`);
    addProfile(sums, profile);
  }
  return sums;
}

/**
 * Measures what `inputs`, which are distinct and not in the baseline, add to it. The figures are llvm-cov's for one run
 * of each file. Later rounds can only take a gain away: a gain stays if one input has it in every round, and the
 * baseline has it in none.
 */
export async function replay<T extends Input>(
  context: Context,
  target: Target,
  baseline: Input[],
  inputs: T[],
  signal?: AbortSignal,
  /** Gets each input that ends by itself in the first round, and the baseline's counts in that round. */
  onRun?: (input: T, profile: Profile, counts: Float64Array) => void,
): Promise<Replay<T>> {
  const table = await countTable(context, target);
  const picker = new FailurePicker();
  const result = { failed: 0, picked: [] as Replay<T>["picked"], varied: false };
  const fail = (input: T, failure: Failure, profile: Profile): void => {
    result.failed++;
    const isPicked = picker.pick(failure, profile);
    if (isPicked) result.picked.push({ input, failure });
  };
  /** What each input has shown in every round so far, of the counts that the baseline lacks. */
  const claims = new Map<T, Profile>();
  const added = new Float64Array(table.size);

  const firstRound = await withRunner(context, target, async (runner) => {
    const counts = await baselineCounts(runner, baseline);
    for await (const [input, { profile, failure }] of runner.runAll(inputs, ({ bytes }) => bytes)) {
      throwIfCancelled(signal);
      if (failure) {
        fail(input, failure, profile);
        continue;
      }
      addProfile(added, profile);
      onRun?.(input, profile, counts);
      const claim = filterProfile(profile, (slot) => counts[slot] === 0);
      if (claim.slots.length > 0) claims.set(input, claim);
    }
    return counts;
  });

  /** The baseline's counts in the first round, with whatever else it covered in a later one. */
  const base = firstRound.slice();
  const mostRounds = (): number => (result.varied ? ROUNDS.varying : ROUNDS.steady);
  for (let round = 1; claims.size > 0 && round < mostRounds(); round++) {
    await withRunner(context, target, async (runner) => {
      for (const [slot, value] of (await baselineCounts(runner, baseline)).entries()) {
        const wasCovered = firstRound[slot] !== 0;
        if (wasCovered !== (value !== 0)) result.varied = true;
        if (base[slot] === 0) base[slot] = value;
      }
      for await (const [[input, claim], { profile, failure }] of runner.runAll([...claims], ([{ bytes }]) => bytes)) {
        throwIfCancelled(signal);
        if (failure) fail(input, failure, profile);
        const repeated = new Set(failure ? [] : profile.slots.filter((slot) => base[slot] === 0));
        const remaining = filterProfile(claim, (slot) => repeated.has(slot));
        if (remaining.slots.length < claim.slots.length) result.varied = true;
        if (remaining.slots.length > 0) claims.set(input, remaining);
        else claims.delete(input);
      }
    });
  }

  const ledger = new Ledger(table, base);
  const before = ledger.totals();
  const steps: Replay<T>["steps"] = [];
  for (const [input, claim] of claims) {
    if (!ledger.gainsFrom(claim)) continue;
    ledger.add(filterProfile(claim, (slot) => ledger.values[slot] === 0));
    steps.push({ input, totals: ledger.totals() });
  }
  const countsWith: Replay<T>["countsWith"] = (some, sums) => {
    const isClaimed = new Uint8Array(table.size);
    for (const input of some) {
      for (const slot of claims.get(input)?.slots ?? []) isClaimed[slot] = 1;
    }
    // A derived count can be negative, so the true sum may be zero where one of its parts is not.
    return base.map((value, slot) => {
      const isUncovered = value === 0 && !isClaimed[slot];
      const isFromLaterRound = firstRound[slot] === 0 && value !== 0;
      if (isUncovered || isFromLaterRound) return value;
      return (firstRound[slot] ?? 0) + (sums[slot] ?? 0);
    });
  };
  const final = new Ledger(table, countsWith(inputs, added)).totals();
  return { ...result, baseline: before, final, steps, countsWith };
}
