import type { Metric } from "../../core/kind.js";
import type { Grade } from "../../core/task.js";
import { sum } from "../../support/collections.js";

const share = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);

const reached = (grades: Grade[]): Grade[] => grades.filter((grade) => grade.outcome !== "navigation-failure");

export const meanNormalized = (grades: Grade[]): number | null =>
  share(sum(grades.map((grade) => grade.normalized)), grades.length);

export const METRICS: Metric[] = [
  { key: "functionReach", label: "Function reach", of: (grades) => share(reached(grades).length, grades.length) },
  {
    key: "conversion",
    label: "Near-to-pass",
    of: (grades) => share(grades.filter((grade) => grade.passed).length, reached(grades).length),
  },
];
