import { createHash } from "node:crypto";

const RESAMPLES = 10_000;

/** One judgment: the probability that the judge gave to "yes", and whether that is the truth. */
export interface Guess {
  cluster: string;
  probability: number;
  truth: boolean;
}

export interface Interval {
  value: number;
  low: number;
  high: number;
}

export const saysYes = (probability: number): boolean => probability >= 0.5;

/**
 * Accuracy and the area under the ROC curve, with percentile intervals. Each resample draws whole clusters with
 * replacement. Every cluster must have guesses of both truths.
 */
export function bootstrap(guesses: Guess[], confidence: number, seed: number): Record<"accuracy" | "auc", Interval> {
  const clusters = [...new Set(guesses.map(({ cluster }) => cluster))].sort();
  const clusterIndexes = new Map(clusters.map((name, index) => [name, index]));
  const rows = guesses
    .toSorted((a, b) => a.probability - b.probability)
    .map(({ cluster, probability, truth }) => ({ clusterIndex: clusterIndexes.get(cluster) ?? 0, probability, truth }));
  // A cluster's weight is how often the resample drew it.
  const weights = new Uint32Array(clusterIndexes.size).fill(1);
  const whole = measure(rows, weights);
  const samples = Array.from({ length: RESAMPLES }, (_, round) => {
    const draws = createHash("shake256", { outputLength: 4 * clusterIndexes.size })
      .update(`${seed} ${round}`)
      .digest();
    weights.fill(0);
    for (let at = 0; at < draws.length; at += 4) {
      const clusterIndex = Math.floor((draws.readUInt32LE(at) / 2 ** 32) * clusterIndexes.size);
      weights[clusterIndex] = (weights[clusterIndex] ?? 0) + 1;
    }
    return measure(rows, weights);
  });
  const interval = (figure: "accuracy" | "auc"): Interval => {
    const sorted = Float64Array.from(samples, (sample) => sample[figure]).sort();
    const tail = Math.round(((1 - confidence) / 2) * RESAMPLES);
    return { value: whole[figure], low: sorted[tail] ?? 0, high: sorted[RESAMPLES - 1 - tail] ?? 1 };
  };
  return { accuracy: interval("accuracy"), auc: interval("auc") };
}

/** `rows` are in order of probability. A tie counts as half a win. */
function measure(
  rows: (Omit<Guess, "cluster"> & { clusterIndex: number })[],
  weights: Uint32Array,
): Record<"accuracy" | "auc", number> {
  let right = 0;
  // A win is a true "yes" that got a higher probability than a true "no".
  let wins = 0;
  let yes = 0;
  let no = 0;
  // These count the rows so far that have the current probability.
  let tiedYes = 0;
  let tiedNo = 0;
  let level = -1;
  for (const { clusterIndex, probability, truth } of rows) {
    const weight = weights[clusterIndex] ?? 0;
    if (probability !== level) {
      level = probability;
      tiedYes = 0;
      tiedNo = 0;
    }
    if (saysYes(probability) === truth) right += weight;
    if (truth) {
      wins += weight * (no - tiedNo / 2);
      yes += weight;
      tiedYes += weight;
    } else {
      wins += (weight * tiedYes) / 2;
      no += weight;
      tiedNo += weight;
    }
  }
  return { accuracy: right / (yes + no), auc: wins / (yes * no) };
}
