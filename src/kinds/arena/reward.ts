import { DIMENSIONS, type Dimension, type Totals } from "../../execution/coverage/totals.js";
import { sum } from "../../support/collections.js";

/** The share of what the baseline left uncovered that is covered now. Null where it left nothing. */
export type Gains = Record<Dimension, number | null>;

export function gainsOf(baseline: Totals, final: Totals): Gains {
  const gain = (name: Dimension): number | null => {
    const { covered, count } = baseline[name];
    if (covered === count) return null;
    const share = (final[name].covered - covered) / (count - covered);
    return Math.max(0, Math.min(1, share));
  };
  return Object.fromEntries(DIMENSIONS.map((name) => [name, gain(name)])) as Gains;
}

export function rewardOf(baseline: Totals, final: Totals): number {
  const gains = Object.values(gainsOf(baseline, final)).filter((gain) => gain !== null);
  return gains.length === 0 ? 0 : sum(gains) / gains.length;
}
