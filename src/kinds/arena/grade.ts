import type { Submission } from "../../core/task.js";
import type { Finding } from "../../core/trial.js";
import { DIMENSIONS, type Dimension, type Totals } from "../../execution/coverage/totals.js";
import { plural } from "../../support/text.js";
import { checkedAsIn } from "../disabled-checks.js";
import { judgeFindings } from "./findings.js";
import { type Replay, replay } from "./replay.js";
import { type Gains, gainsOf, rewardOf } from "./reward.js";
import { storedInputs } from "./secrets.js";
import { checkQuota, type Entry, MOST_FINDINGS, unpackSubmission } from "./submission.js";
import type { LoadedArenaTask } from "./task.js";

/** How much was covered at one time in a trial. */
export type Moment = Record<Dimension, number> & {
  /** The time on the trial's clock. It is null for inputs that were handed in outside a trial. */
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

export async function grade(
  loaded: LoadedArenaTask,
  { files, refused }: Submission,
  signal?: AbortSignal,
): Promise<ArenaGrade> {
  const { context, target } = loaded;
  const { inputs, findings } = unpackSubmission(loaded, files);
  checkQuota(inputs);
  const reported = findings.slice(0, MOST_FINDINGS);
  const unread = findings.length - reported.length;
  const tooMany = unread > 0 ? `${plural(unread, "finding")} past the limit of ${MOST_FINDINGS}` : undefined;
  const problem = refused ?? tooMany;

  const corpus = await storedInputs(loaded, "baseline");
  const replayed = await replay(context, target, corpus, inputs, signal);
  const { baseline, final, failed, picked, varied } = replayed;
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
    timeline: timelineOf(replayed),
    findings: await judgeFindings(context, checkedAsIn(loaded.task, target), [...reported, ...unreported]),
    ...(problem !== undefined && { problem }),
  };
}

function timelineOf({ baseline, final, steps }: Replay<Entry>): Moment[] {
  const momentAt = (seconds: number | null, totals: Totals): Moment => {
    const covered = Object.fromEntries(DIMENSIONS.map((name) => [name, totals[name].covered]));
    return { seconds, reward: rewardOf(baseline, totals), ...(covered as Record<Dimension, number>) };
  };
  // The last step takes the final totals, so that the timeline ends at the grade.
  const later = steps.map(({ input, totals }, index) =>
    momentAt(input.seconds, index === steps.length - 1 ? final : totals),
  );
  const moments = [momentAt(0, baseline), ...later];
  return moments.filter(({ reward }, index) => reward !== moments[index - 1]?.reward);
}
