import { type Level, normalQuantile, type Observation, spreadsOf, studentQuantile, weightedMean } from "./clusters.js";

export interface Interval {
  value: number;
  low: number;
  high: number;
  /** The coarsest level that the interval takes as a sample, and how many of those there were. */
  over: Level;
  clusters: number;
}

const ONE_TASK = { level: "task", clusters: 1 } as const;

/**
 * The mean of values from 0 to 1, with Wilson's interval at an effective sample size, after Korn and Graubard. Each
 * level gives a size, and the smallest holds. For independent passes and failures, this is Wilson's interval itself.
 */
export function meanInterval(observations: Observation[], confidence = 0.95): Interval {
  const value = weightedMean(observations);
  const z = normalQuantile(confidence);
  const spreads = spreadsOf(observations, value);
  let size = spreads.length === 0 ? 1 : Number.POSITIVE_INFINITY;
  for (const { variance, effective } of spreads) {
    // Equal values show nothing of the spread. Tasks then count in full, and coarser levels add only their t.
    const finerSize = Number.isFinite(size) ? size : 0;
    const impliedSize = variance > 0 ? (value * (1 - value)) / variance : finerSize;
    const correctedSize = impliedSize * (z / studentQuantile(confidence, effective)) ** 2;
    // However alike its members are, a cluster is worth one observation.
    size = Math.min(size, Math.max(effective, correctedSize));
  }
  const pull = z ** 2 / size;
  const centre = (value + pull / 2) / (1 + pull);
  const halfWidth = Math.sqrt(pull * value * (1 - value) + pull ** 2 / 4) / (1 + pull);
  const { level: over, clusters } = spreads.at(-1) ?? ONE_TASK;
  const low = value === 0 ? 0 : centre - halfWidth;
  const high = value === 1 ? 1 : centre + halfWidth;
  return { value, low, high, over, clusters };
}

/**
 * The mean of paired differences from -1 to 1. Over tasks it is Bonett and Price's interval with Student's t, which adds
 * one win and one loss, so that a few wins and no loss prove nothing. Each coarser level can widen it.
 */
export function differenceInterval(observations: Observation[], confidence = 0.95): Interval {
  const value = weightedMean(observations);
  const [finest, ...coarser] = spreadsOf(observations, value);
  if (!finest) return { value, low: -1, high: 1, over: ONE_TASK.level, clusters: ONE_TASK.clusters };

  const { effective: count, variance } = finest;
  // The added win is as large as the largest difference. A win of 1 would swamp rewards that differ by thousandths.
  const win = observations.reduce((most, it) => Math.max(most, Math.abs(it.value)), 0) || 1;
  const centre = (count * value) / (count + 2);
  const squares = count * ((count - 1) * variance + value ** 2) + 2 * win ** 2;
  const halfWidth = studentQuantile(confidence, count) * Math.sqrt((squares / (count + 2) - centre ** 2) / (count + 2));
  const halfWidths = coarser.map((it) => studentQuantile(confidence, it.effective) * Math.sqrt(it.variance));
  const wider = Math.max(0, ...halfWidths);
  const { level: over, clusters } = coarser.at(-1) ?? finest;
  return {
    value,
    low: Math.max(-1, Math.min(centre - halfWidth, value - wider)),
    high: Math.min(1, Math.max(centre + halfWidth, value + wider)),
    over,
    clusters,
  };
}

/** The geometric mean of paired ratios above zero, with Student's t interval on their logarithms. The widest level holds. */
export function ratioInterval(observations: Observation[], confidence = 0.95): Interval {
  const logarithms = observations.map((it) => ({ ...it, value: Math.log(it.value) }));
  const centre = weightedMean(logarithms);
  const spreads = spreadsOf(logarithms, centre);
  const halfWidths = spreads.map((it) => studentQuantile(confidence, it.effective) * Math.sqrt(it.variance));
  const halfWidth = spreads.length === 0 ? Number.POSITIVE_INFINITY : Math.max(...halfWidths);
  const { level: over, clusters } = spreads.at(-1) ?? ONE_TASK;
  return {
    value: Math.exp(centre),
    low: Math.exp(centre - halfWidth),
    high: Math.exp(centre + halfWidth),
    over,
    clusters,
  };
}
