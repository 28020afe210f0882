import type { CountTable, Profile } from "./count-table.js";
import type { SourceFunction } from "./program-map.js";
import { addTotals, functionTotals, lineCounts, type Totals, type Valuation } from "./totals.js";

/** The coverage of a corpus that grows. Its totals are worked out again only for the functions that changed. */
export class Ledger {
  /** The summed counts, by slot. Only `add` may change them. */
  readonly values: Float64Array;
  private byFunction: (Totals | undefined)[] = [];
  private whole: Totals | undefined;

  constructor(
    readonly table: CountTable,
    values?: Float64Array,
  ) {
    this.values = values?.slice() ?? new Float64Array(table.size);
  }

  readonly valuation: Valuation = (instantiation) => (count) =>
    this.values[this.table.slotOf(instantiation, count)] ?? 0;

  copy(): Ledger {
    const copy = new Ledger(this.table, this.values);
    copy.byFunction = [...this.byFunction];
    return copy;
  }

  /** Whether a profile has a count that is zero here. */
  gainsFrom({ slots }: Profile): boolean {
    return slots.some((slot) => this.values[slot] === 0);
  }

  anyAboveZero(counters: number[]): boolean {
    return counters.some((counter) => this.values[counter] !== 0);
  }

  add({ slots, values }: Profile): void {
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i] ?? 0;
      const before = this.values[slot] ?? 0;
      const after = before + (values[i] ?? 0);
      this.values[slot] = after;
      const owner = this.table.owners[slot];
      const mayChangeTotals = before <= 0 || after <= 0;
      if (!mayChangeTotals || owner === undefined) continue;
      this.byFunction[owner] = undefined;
      this.whole = undefined;
    }
  }

  /** The totals that `llvm-cov report` would give. */
  totals(): Totals {
    if (this.whole) return this.whole;
    this.byFunction = this.table.functions.map(
      (group, index) => this.byFunction[index] ?? functionTotals(group, this.valuation),
    );
    this.whole = addTotals(this.byFunction.filter((totals) => totals !== undefined));
    return this.whole;
  }

  /** How often each line of a function ran, over all its instantiations. */
  lines({ instantiations }: SourceFunction): Map<number, number> {
    const lines = new Map<number, number>();
    for (const instantiation of instantiations)
      for (const [line, count] of lineCounts(instantiation, this.valuation(instantiation)))
        lines.set(line, (lines.get(line) ?? 0) + count);
    return lines;
  }
}
