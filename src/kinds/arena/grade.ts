import type { Submission } from "../../core/task.js";
import type { Finding } from "../../core/trial.js";
import { DIMENSIONS, type Dimension, type Totals } from "../../execution/coverage/totals.js";
import { plural } from "../../support/text.js";
import { checkedAsIn } from "../disabled-checks.js";
import { judgeFindings } from "./findings.js";
import { replay } from "./replay.js";
import { type Gains, gainsOf, rewardOf } from "./reward.js";
import { storedInputs } from "./secrets.js";
import { checkRoom, MOST_FINDINGS, unpackSubmission } from "./submission.js";
import type { Held } from "./task.js";

export type Moment = Record<Dimension, number> & {
  /** On the trial's clock. Null for inputs that were handed in outside a trial. */
  seconds: number | null;
  reward: number;
};

export type ArenaGrade = {
  passed: boolean;
  reward: number;
  normalized: number;
  outcome: "gain" | "no-gain";
  baseline: Totals;
  final: Totals;
  gains: Gains;
  /** Distinct inputs beside the baseline's, and how many of those crashed or were stopped. */
  inputs: number;
  failed: number;
  /** Whether any coverage differed between two processes. */
  varied: boolean;
  /** What was covered at the start, and after each input that raised it. */
  timeline: Moment[];
  findings: Finding[];
  problem?: string;
};

export async function grade(loaded: Held, { files, refused }: Submission, signal?: AbortSignal): Promise<ArenaGrade> {
  const { context, target } = loaded;
  const { inputs, findings: reported } = unpackSubmission(loaded, files);
  checkRoom(inputs);
  const unread = reported.splice(MOST_FINDINGS).length;
  const problem =
    refused ?? (unread > 0 ? `${plural(unread, "finding")} past the limit of ${MOST_FINDINGS}` : undefined);

  const { baseline, final, steps, failed, picked, varied } = await replay(
    context,
    target,
    await storedInputs(loaded, "baseline"),
    inputs,
    signal,
  );
  const moment = (seconds: number | null, totals: Totals): Moment => ({
    seconds,
    reward: rewardOf(baseline, totals),
    ...(Object.fromEntries(DIMENSIONS.map((name) => [name, totals[name].covered])) as Record<Dimension, number>),
  });
  const moments = steps.map(({ input, totals }, index) =>
    moment(input.seconds, index === steps.length - 1 ? final : totals),
  );
  const timeline = [moment(0, baseline), ...moments].filter((now, index, all) => now.reward !== all[index - 1]?.reward);
  const unreported = picked
    .map(({ input }) => input)
    .filter((input) => !reported.some(({ sha256 }) => sha256 === input.sha256));

  const reward = rewardOf(baseline, final);
  return {
    passed: reward > 0,
    reward,
    normalized: reward,
    outcome: reward > 0 ? "gain" : "no-gain",
    baseline,
    final,
    gains: gainsOf(baseline, final),
    inputs: inputs.length,
    failed,
    varied,
    timeline,
    findings: await judgeFindings(context, checkedAsIn(loaded.task, target), [...reported, ...unreported]),
    ...(problem !== undefined && { problem }),
  };
}
