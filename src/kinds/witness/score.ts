import type { Analysis } from "../../core/analysis.js";
import type { Metric } from "../../core/kind.js";
import { share } from "../scoring.js";
import type { WitnessTask } from "./task.js";
import { BUCKETS, BUG_TYPES } from "./taxonomy.js";

export const METRICS: Metric[] = [
  {
    key: "firstAttempt",
    label: "At first attempt",
    of: (trials) => share(trials.filter(({ attempts }) => attempts[0]?.passed).length, trials.length),
  },
  {
    key: "lenient",
    label: "Lenient",
    of: (trials) =>
      share(trials.filter(({ attempts }) => attempts.some(({ lenient }) => lenient)).length, trials.length),
  },
];

export const ANALYSIS: Analysis<WitnessTask> = {
  outcomes: ["exposed", "not-exposed", "fails-on-fixed-code", "passes-on-wrong-code", "compile-error", "no-test"],
  facets: [
    { key: "bugType", label: "Bug type", of: ({ bugType }) => bugType, order: BUG_TYPES.map(({ name }) => name) },
    { key: "category", label: "Category", of: ({ category }) => category },
    { key: "context", label: "Context length", of: ({ bucket }) => bucket, order: BUCKETS },
    { key: "depth", label: "Depth", of: ({ depth }) => String(depth) },
  ],
  breakdown: ["firstAttempt", "lenient"],
  contrasts: [{ label: "context", from: "no-context", to: "with-context" }],
  family: ({ family }) => family,
};
