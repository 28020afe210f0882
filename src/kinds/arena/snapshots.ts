// One replay of every input that any snapshot has gives the grades of them all.
import { setImmediate } from "node:timers/promises";
import { type HandedIn, type Score, type SnapshotGrading, type Snapshots, scoreOf } from "../../core/curve.js";
import { addProfile, filterProfile, type Profile } from "../../execution/coverage/count-table.js";
import { Ledger } from "../../execution/coverage/ledger.js";
import { throwIfCancelled } from "../../support/errors.js";
import { countTable } from "../coverage.js";
import { replay } from "./replay.js";
import { rewardOf } from "./reward.js";
import { withRunner } from "./runs.js";
import { storedInputs } from "./secrets.js";
import { unpackSubmission } from "./submission.js";
import type { Input, LoadedArenaTask } from "./task.js";

export const snapshots: SnapshotGrading<LoadedArenaTask> = { most: 1000, scoreAll };

const scoreFor = (reward: number): Score => ({ passed: reward > 0, reward, normalized: reward });

async function scoreAll(
  loaded: LoadedArenaTask,
  all: Snapshots,
  last: HandedIn,
  signal: AbortSignal,
): Promise<Score[]> {
  const handedIn = new Set(unpackSubmission(loaded, last.files).inputs.map(({ sha256 }) => sha256));
  const hashesAt = (index: number): string[] => [...all.hashesAt(index).values()];
  /** An empty snapshot, and one that equals the final submission, have a known score. */
  const withoutReplay = (hashes: string[]): Score | undefined => {
    const isLast = hashes.length === handedIn.size && hashes.every((hash) => handedIn.has(hash));
    if (isLast) return scoreOf(last.grade);
    return hashes.length === 0 ? scoreFor(0) : undefined;
  };

  const inputs = new Map<string, Input>();
  for (let index = 0; index < all.count; index++) {
    const hashes = hashesAt(index);
    if (withoutReplay(hashes)) continue;
    for (const sha256 of hashes) {
      if (!inputs.has(sha256)) inputs.set(sha256, { sha256, bytes: await all.read(sha256) });
    }
  }

  let rewardWith: RewardWith | undefined;
  const scores: Score[] = [];
  for (let index = 0; index < all.count; index++) {
    const hashes = hashesAt(index);
    const score = withoutReplay(hashes);
    if (score) {
      scores.push(score);
    } else {
      rewardWith ??= await replayOnce(loaded, [...inputs.values()], signal);
      const present = hashes.flatMap((hash) => inputs.get(hash) ?? []);
      scores.push(scoreFor(rewardWith(present)));
    }
    // This yields to the event loop, since the agents of other trials are at work meanwhile.
    await setImmediate();
    throwIfCancelled(signal);
  }
  return scores;
}

type RewardWith = (some: Input[]) => number;

async function replayOnce(loaded: LoadedArenaTask, inputs: Input[], signal: AbortSignal): Promise<RewardWith> {
  const { context, target } = loaded;
  const negative = await negativeSlots(loaded, inputs, signal);
  // Whole profiles would not fit in memory. A count that the baseline has and no input lowers is covered in any case.
  const profiles = new Map<Input, Profile>();
  const keep = (input: Input, profile: Profile, counts: Float64Array): void => {
    const canBeZero = (slot: number): boolean => (counts[slot] ?? 0) <= 0 || negative.has(slot);
    profiles.set(input, filterProfile(profile, canBeZero));
  };
  const corpus = await storedInputs(loaded, "baseline");
  const { baseline, countsWith } = await replay(context, target, corpus, inputs, signal, keep);

  const ledger = new Ledger(await countTable(context, target));
  return (some) => {
    const added = new Float64Array(ledger.table.size);
    for (const input of some) {
      const profile = profiles.get(input);
      if (profile) addProfile(added, profile);
    }
    ledger.add(difference(countsWith(some, added), ledger.values));
    return rewardOf(baseline, ledger.totals());
  };
}

/** A derived count can be negative, and can then cancel what the baseline or another input covers. */
function negativeSlots(
  { context, target }: LoadedArenaTask,
  inputs: Input[],
  signal: AbortSignal,
): Promise<Set<number>> {
  return withRunner(context, target, async (runner) => {
    const negative = new Set<number>();
    for await (const [, { profile }] of runner.runAll(inputs, ({ bytes }) => bytes)) {
      throwIfCancelled(signal);
      for (const [index, slot] of profile.slots.entries()) {
        if ((profile.values[index] ?? 0) < 0) negative.add(slot);
      }
    }
    return negative;
  });
}

/** What to add to `counts` to get `wanted`. A ledger then works out again only the functions that changed. */
function difference(wanted: Float64Array, counts: Float64Array): Profile {
  const slots = Uint32Array.from(wanted.keys()).filter((slot) => wanted[slot] !== counts[slot]);
  return { slots, values: Float64Array.from(slots, (slot) => (wanted[slot] ?? 0) - (counts[slot] ?? 0)) };
}
