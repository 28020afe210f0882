import { activity, type Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import { addProfile, type Profile } from "../../../execution/coverage/count-table.js";
import { compareText } from "../../../support/collections.js";
import { type Runner, withRunner } from "../runs.js";
import type { Input } from "../task.js";

export interface Candidate {
  sha256: string;
  size: number;
  /** When it was found. */
  seconds: number;
  read(): Uint8Array;
}

export interface Minimised {
  inputs: Input[];
  /** The hashes of the candidates that crashed or were stopped. None of them is kept. */
  failed: Set<string>;
  /** For each slot, the time of the oldest candidate that covers it. */
  firstSeen: Float64Array;
}

/**
 * Keeps few and small candidates that have every count which any of them has and `given` lacks. That covers all four
 * totals, and the counters of directions too.
 */
export function minimised(
  context: Context,
  target: Target,
  candidates: Candidate[],
  given: Float64Array,
): Promise<Minimised> {
  return activity(context, `Minimising the corpus of ${target.name}`, (update) =>
    withRunner(context, target, (runner) =>
      minimise(runner, candidates, given, (done) => update(`${done} of ${candidates.length} inputs`)),
    ),
  );
}

async function minimise(
  runner: Runner,
  candidates: Candidate[],
  given: Float64Array,
  onInput: (done: number) => void,
): Promise<Minimised> {
  const smallFirst = candidates.toSorted((a, b) => a.size - b.size || compareText(a.sha256, b.sha256));
  /** How many of the kept inputs have each count. */
  const holders = Int32Array.from(given, (value) => Number(value !== 0));
  const hold = ({ slots }: Profile, change: 1 | -1): void => {
    for (const slot of slots) holders[slot] = (holders[slot] ?? 0) + change;
  };
  const isNew = (slot: number): boolean => holders[slot] === 0;
  const firstSeen = new Float64Array(given.length).fill(Number.POSITIVE_INFINITY);
  const kept = new Map<Candidate, Profile>();
  const sound: Candidate[] = [];
  const failed = new Set<string>();

  let done = 0;
  for await (const [candidate, first] of runner.runAll(smallFirst, ({ read }) => read())) {
    onInput(++done);
    const isPromising = !first.failure && first.profile.slots.some(isNew);
    const { profile, failure } = isPromising ? await runner.steady(candidate.read(), first.profile, isNew) : first;
    if (failure) {
      failed.add(candidate.sha256);
      continue;
    }
    sound.push(candidate);
    for (const slot of profile.slots) firstSeen[slot] = Math.min(firstSeen[slot] ?? 0, candidate.seconds);
    if (!profile.slots.some(isNew)) continue;
    kept.set(candidate, profile);
    hold(profile, 1);
  }
  for (const [candidate, profile] of kept) {
    if (profile.slots.some((slot) => holders[slot] === 1)) continue;
    kept.delete(candidate);
    hold(profile, -1);
  }

  const sums = given.slice();
  for (const profile of kept.values()) addProfile(sums, profile);
  const chosen = new Set(kept.keys());
  await undoCancelling(runner, sound, chosen, sums, (slot) => sums[slot] === 0 && !isNew(slot));
  const inputs = [...chosen].map(({ sha256, read }) => ({ sha256, bytes: read() }));
  return { inputs, failed, firstSeen };
}

/** Around `setjmp` a derived count can be negative, so two inputs can sum to zero. Any third that has it mends that. */
async function undoCancelling(
  runner: Runner,
  sound: Candidate[],
  chosen: Set<Candidate>,
  sums: Float64Array,
  isCancelled: (slot: number) => boolean,
): Promise<void> {
  for (let before = -1; chosen.size > before && sums.some((_, slot) => isCancelled(slot)); ) {
    before = chosen.size;
    const spare = sound.filter((candidate) => !chosen.has(candidate));
    for await (const [candidate, { profile, failure }] of runner.runAll(spare, ({ read }) => read())) {
      if (failure || !profile.slots.some(isCancelled)) continue;
      chosen.add(candidate);
      addProfile(sums, profile);
    }
  }
}
