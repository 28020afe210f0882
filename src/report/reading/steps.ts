import type { Attempt } from "../../core/trial.js";
import { addSpent, NOTHING_SPENT } from "../../core/usage.js";
import type { TrialStep } from "../dataset.js";

/** Joins the curves of a trial's attempts, whose spending adds up. Undefined unless each has one. */
export function stepsOf(attempts: Attempt[]): TrialStep[] | undefined {
  const steps: TrialStep[] = [];
  let before = NOTHING_SPENT;
  for (const { curve, grade } of attempts) {
    if (!curve) return undefined;
    const earlierEnd = steps.at(-1);
    for (const [index, { score, ...spent }] of curve.entries()) {
      // An attempt's grade stands until the next attempt's first call, and a curve does not say what that call cost.
      const isUnsure = index === 0 && earlierEnd !== undefined && earlierEnd.score !== score?.normalized;
      const known = isUnsure ? null : score;
      steps.push({ ...addSpent(before, spent), score: known?.normalized ?? null, passed: known?.passed ?? null });
    }
    before = addSpent(before, curve.at(-1) ?? NOTHING_SPENT);
    // After a regrade an earlier attempt may pass, and a trial ends at its first pass.
    if (grade.passed) break;
  }
  return steps;
}
