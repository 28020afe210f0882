import { activity, type Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import { addProfile, type Profile } from "../../../execution/coverage/count-table.js";
import { compareText } from "../../../support/collections.js";
import { type Runner, withRunner } from "../runs.js";
import type { Input } from "../task.js";

/** An input that a corpus may keep. */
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
 * Keeps a few small candidates that together cover every slot which some candidate covers and the counts `given` do not.
 * That preserves all four totals, and the counters of directions too.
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
  /** For each slot, how many of the kept inputs cover it. */
  const coveredBy = Int32Array.from(given, (value) => Number(value !== 0));
  const countIn = ({ slots }: Profile, change: 1 | -1): void => {
    for (const slot of slots) coveredBy[slot] = (coveredBy[slot] ?? 0) + change;
  };
  const isNew = (slot: number): boolean => coveredBy[slot] === 0;
  const firstSeen = new Float64Array(given.length).fill(Number.POSITIVE_INFINITY);
  const kept = new Map<Candidate, Profile>();
  const sound: Candidate[] = [];
  const failed = new Set<string>();

  let done = 0;
  for await (const [candidate, first] of runner.runAll(smallFirst, ({ read }) => read())) {
    done++;
    onInput(done);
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
    countIn(profile, 1);
  }
  // Later inputs may cover all that an earlier one does, which is then not needed.
  for (const [candidate, profile] of kept) {
    if (profile.slots.some((slot) => coveredBy[slot] === 1)) continue;
    kept.delete(candidate);
    countIn(profile, -1);
  }

  const sums = given.slice();
  for (const profile of kept.values()) addProfile(sums, profile);
  const chosen = new Set(kept.keys());
  await undoCancelling(runner, sound, chosen, sums, (slot) => sums[slot] === 0 && !isNew(slot));
  const inputs = [...chosen].map(({ sha256, read }) => ({ sha256, bytes: read() }));
  return { inputs, failed, firstSeen };
}

/**
 * Around `setjmp` a derived count can be negative, so the counts of two inputs can sum to zero and look uncovered.
 * Adding any third input that covers the slot mends that.
 */
async function undoCancelling(
  runner: Runner,
  sound: Candidate[],
  chosen: Set<Candidate>,
  sums: Float64Array,
  isCancelled: (slot: number) => boolean,
): Promise<void> {
  while (sums.some((_, slot) => isCancelled(slot))) {
    const sizeBefore = chosen.size;
    const spare = sound.filter((candidate) => !chosen.has(candidate));
    for await (const [candidate, { profile, failure }] of runner.runAll(spare, ({ read }) => read())) {
      if (failure || !profile.slots.some(isCancelled)) continue;
      chosen.add(candidate);
      addProfile(sums, profile);
    }
    if (chosen.size === sizeBefore) return;
  }
}
