import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import type { Totals } from "../../../execution/coverage/totals.js";
import { baselineCounts, replay } from "../replay.js";
import { rewardOf } from "../reward.js";
import { withRunner } from "../runs.js";
import type { Input } from "../task.js";
import { type Candidate, minimised } from "./minimise.js";

export interface Reference {
  /** Empty if the reward is 0. */
  inputs: Input[];
  reward: number;
  /** The baseline's coverage totals, as a grade measures them. */
  totals: Totals;
}

/** Picks a few of a fuzzer's inputs that together add as much coverage to a baseline as all of them do. */
export async function referenceAmong(
  context: Context,
  target: Target,
  baseline: Input[],
  found: Candidate[],
): Promise<Reference> {
  const inBaseline = new Set(baseline.map(({ sha256 }) => sha256));
  const baselineCounters = await withRunner(context, target, (runner) => baselineCounts(runner, baseline));
  const others = found.filter(({ sha256 }) => !inBaseline.has(sha256));
  const { inputs } = await minimised(context, target, others, baselineCounters);
  const measured = await replay(context, target, baseline, inputs);
  const reward = rewardOf(measured.baseline, measured.final);
  return { inputs: reward > 0 ? inputs : [], reward, totals: measured.baseline };
}
