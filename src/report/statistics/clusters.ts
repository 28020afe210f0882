import jStat from "jstat";
import { sum } from "../../support/collections.js";

/** From the coarsest to the finest. */
const LEVELS = ["program", "family", "task"] as const;
export type Level = (typeof LEVELS)[number];

/** One value, and the clusters that it belongs to. */
export interface Observation {
  in: Record<Level, string>;
  value: number;
  weight: number;
}

/** What the clusters of one level say of the mean's error. */
export interface Spread {
  level: Level;
  clusters: number;
  /** Kish's effective number of clusters, which is lower where they differ in size. */
  effective: number;
  /** The bias-reduced (CR2) cluster-robust variance of the mean. */
  variance: number;
}

/** Below this, a variance is the rounding error of equal values. */
const NO_VARIANCE = 1e-24;

export const weightedMean = (observations: Observation[]): number =>
  sum(observations.map(({ value, weight }) => value * weight)) / sum(observations.map(({ weight }) => weight));

/** Puts all observations in one program, so that an interval takes tasks as its sample. */
export const withoutPrograms = (observations: Observation[]): Observation[] =>
  observations.map((observation) => ({ ...observation, in: { ...observation.in, program: "" } }));

/** One spread for each level that has several clusters, the finest first. */
export function spreadsOf(observations: Observation[], mean: number): Spread[] {
  const whole = sum(observations.map(({ weight }) => weight));
  const spreads: Spread[] = [];
  for (const level of LEVELS.toReversed()) {
    const clusters = new Map<string, { share: number; residual: number }>();
    for (const { in: names, value, weight } of observations) {
      const cluster = clusters.get(names[level]) ?? { share: 0, residual: 0 };
      cluster.share += weight / whole;
      cluster.residual += (weight / whole) * (value - mean);
      clusters.set(names[level], cluster);
    }
    if (clusters.size < 2 || clusters.size === spreads.at(-1)?.clusters) continue;
    const all = [...clusters.values()];
    const variance = sum(all.map(({ share, residual }) => residual ** 2 / (1 - share)));
    spreads.push({
      level,
      clusters: clusters.size,
      effective: 1 / sum(all.map(({ share }) => share ** 2)),
      variance: variance < NO_VARIANCE ? 0 : variance,
    });
  }
  return spreads;
}

export const normalQuantile = (confidence: number): number => jStat.normal.inv((1 + confidence) / 2, 0, 1);

/** The two-sided critical value of Student's t for a mean of `count` values. */
export const studentQuantile = (confidence: number, count: number): number =>
  jStat.studentt.inv((1 + confidence) / 2, Math.max(1, count - 1));
