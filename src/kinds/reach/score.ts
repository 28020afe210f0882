import type { Metric } from "../../core/kind.js";
import type { Grade } from "../../core/task.js";
import { share } from "../scoring.js";

const reached = (grades: Grade[]): Grade[] => grades.filter((grade) => grade.outcome !== "navigation-failure");

export const METRICS: Metric[] = [
  { key: "functionReach", label: "Function reach", of: (grades) => share(reached(grades).length, grades.length) },
  {
    key: "conversion",
    label: "Near-to-pass",
    of: (grades) => share(grades.filter((grade) => grade.passed).length, reached(grades).length),
  },
];
