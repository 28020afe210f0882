import type { Metric, Scored } from "../../core/kind.js";
import { share } from "../scoring.js";

const reached = (trials: Scored[]): Scored[] => trials.filter(({ grade }) => grade.outcome !== "navigation-failure");

export const METRICS: Metric[] = [
  { key: "functionReach", label: "Function reach", of: (trials) => share(reached(trials).length, trials.length) },
  {
    key: "conversion",
    label: "Near-to-pass",
    of: (trials) => share(trials.filter(({ grade }) => grade.passed).length, reached(trials).length),
  },
];
