import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import type { Totals } from "../../../execution/coverage/totals.js";
import { baselineCounts, replay } from "../replay.js";
import { rewardOf } from "../reward.js";
import { withRunner } from "../runs.js";
import type { Input } from "../task.js";
import { type Candidate, minimised } from "./minimise.js";

export interface Reference {
  /** There are no inputs unless they gain something. */
  inputs: Input[];
  reward: number;
  /** The baseline's totals, as a grade measures them. */
  totals: Totals;
}

/** Picks a few of the candidates that together gain as much over a baseline as all of them do. */
export async function referenceAmong(
  context: Context,
  target: Target,
  baseline: Input[],
  candidates: Candidate[],
): Promise<Reference> {
  const frozen = new Set(baseline.map(({ sha256 }) => sha256));
  const counts = await withRunner(context, target, (runner) => baselineCounts(runner, baseline));
  const others = candidates.filter(({ sha256 }) => !frozen.has(sha256));
  const { inputs } = await minimised(context, target, others, counts);
  const measured = await replay(context, target, baseline, inputs);
  const reward = rewardOf(measured.baseline, measured.final);
  return { inputs: reward > 0 ? inputs : [], reward, totals: measured.baseline };
}
