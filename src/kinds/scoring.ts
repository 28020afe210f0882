import type { Scored } from "../core/kind.js";
import { sum } from "../support/collections.js";

export const share = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);

export const meanNormalized = (trials: Scored[]): number | null =>
  share(sum(trials.map(({ grade }) => grade.normalized)), trials.length);
