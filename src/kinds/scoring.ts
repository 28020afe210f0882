import type { Grade } from "../core/task.js";
import { sum } from "../support/collections.js";

export const share = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);

export const meanNormalized = (grades: Grade[]): number | null =>
  share(sum(grades.map((grade) => grade.normalized)), grades.length);
