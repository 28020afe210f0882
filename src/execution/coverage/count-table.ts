import type { ProgramMap } from "./program-map.js";
import { type Count, type Instantiation, linearForms } from "./regions.js";
import type { InputResult } from "./results.js";
import { reportedFunctions } from "./totals.js";

/** The counts that are not zero after one run. */
export interface Profile {
  slots: Uint32Array;
  values: Float64Array;
}

/** The slot of a count that is always zero. */
const NO_SLOT = -1;

/**
 * Gives a slot to each count that coverage depends on: first the program's counters, then the sums and differences
 * that LLVM derives from them. All are linear, so the counts of a corpus are the sums of its inputs' profiles.
 */
export class CountTable {
  readonly functions: Instantiation[][];
  /** For each slot, its place in `functions`. A counter that no total depends on has none. */
  readonly owners: (number | undefined)[];
  private readonly slots = new Map<Instantiation, Map<Count, number>>();
  /** For each counter, the derived counts that it is a term of. */
  private readonly uses: ({ slot: number; factor: number }[] | undefined)[];
  private readonly sums: Float64Array;

  constructor(readonly map: ProgramMap) {
    this.functions = reportedFunctions(map.instantiations);
    this.owners = Array.from({ length: map.counterCount });
    this.uses = Array.from({ length: map.counterCount });
    for (const [owner, group] of this.functions.entries())
      for (const instantiation of group) this.slots.set(instantiation, this.assign(instantiation, owner));
    this.sums = new Float64Array(this.size);
  }

  get size(): number {
    return this.owners.length;
  }

  /** Two counts of one instantiation have one slot exactly when they are always equal. */
  slotOf(instantiation: Instantiation, count: Count): number {
    return this.slots.get(instantiation)?.get(count) ?? NO_SLOT;
  }

  profile({ indices, counts }: Pick<InputResult, "indices" | "counts">): Profile {
    const { sums } = this;
    const touched: number[] = [];
    for (let i = 0; i < indices.length; i++) {
      for (const { slot, factor } of this.uses[indices[i] ?? 0] ?? []) {
        if (sums[slot] === 0) touched.push(slot);
        sums[slot] = (sums[slot] ?? 0) + factor * (counts[i] ?? 0);
      }
    }
    let length = indices.length;
    const slots = new Uint32Array(length + touched.length);
    const values = new Float64Array(length + touched.length);
    slots.set(indices);
    values.set(counts);
    for (const slot of touched) {
      if (sums[slot] === 0) continue;
      slots[length] = slot;
      values[length] = sums[slot] ?? 0;
      length++;
      sums[slot] = 0;
    }
    return { slots: slots.subarray(0, length), values: values.subarray(0, length) };
  }

  private assign({ expressions, regions, bases }: Instantiation, owner: number): Map<Count, number> {
    const formOf = linearForms(expressions);
    const derived = new Map<string, number>();
    const slotFor = (count: Count): number => {
      const terms = [...formOf(count)]
        .sort(([a], [b]) => a - b)
        .flatMap(([index, factor]) => bases.map((base) => ({ counter: base + index, factor })));
      const [first] = terms;
      if (!first) return NO_SLOT;
      if (terms.length === 1 && first.factor === 1) return first.counter;
      const key = terms.map(({ counter, factor }) => `${counter}*${factor}`).join();
      const known = derived.get(key);
      if (known !== undefined) return known;
      const slot = this.owners.length;
      this.owners.push(owner);
      derived.set(key, slot);
      for (const { counter, factor } of terms) {
        this.uses[counter] ??= [];
        this.uses[counter].push({ slot, factor });
      }
      return slot;
    };
    const counts = new Set(regions.flatMap(({ count, falseCount }) => [count, falseCount]));
    const slots = new Map([...counts].map((count) => [count, slotFor(count)]));
    for (const slot of slots.values()) if (slot !== NO_SLOT) this.owners[slot] = owner;
    return slots;
  }
}

export function filterProfile({ slots, values }: Profile, keep: (slot: number) => boolean): Profile {
  return { slots: slots.filter(keep), values: values.filter((_, index) => keep(slots[index] ?? 0)) };
}

export function addProfile(sums: Float64Array, { slots, values }: Profile): void {
  for (let i = 0; i < slots.length; i++) {
    const slot = slots[i] ?? 0;
    sums[slot] = (sums[slot] ?? 0) + (values[i] ?? 0);
  }
}
