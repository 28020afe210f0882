import type { Scored } from "../core/kind.js";
import { mean } from "../support/collections.js";

export const share = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);

export const meanOrNull = (values: number[]): number | null => (values.length === 0 ? null : mean(values));

export const meanNormalized = (trials: Scored[]): number | null =>
  meanOrNull(trials.map(({ grade }) => grade.normalized));
