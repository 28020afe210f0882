// Each trial's score along one unit of spending.
import { tokensIn } from "../../core/usage.js";
import type { KindInfo, Result, TrialInfo, TrialStep } from "../dataset.js";
import type { GradedContestant } from "./figures.js";

export const BUDGET_UNITS = ["tokens", "dollars", "turns"] as const;
export type BudgetUnit = (typeof BUDGET_UNITS)[number];

/** A trial's score at each amount spent (`at`), in order. */
export type Track = (Pick<TrialStep, "score" | "passed"> & { at: number })[];

/** A graded trial has no track where it is not known what it spent in that unit. */
export type Tracks = Map<Result, Track>;

/** Baselines and programs without a model spend nothing, at any score. */
export const callsAModel = ({ entry }: GradedContestant): boolean =>
  !entry.baseline && entry.trials.some(({ usage, result }) => result && tokensIn(usage) > 0);

export function tracksOf(kind: KindInfo, { entry }: GradedContestant, unit: BudgetUnit): Tracks {
  const scoreIndex = kind.measures.findIndex(({ key }) => key === "score");
  const tracks: Tracks = new Map();
  for (const { usage, result } of entry.trials) {
    if (!result) continue;
    const steps = result.steps ?? onlyTheEnd(usage, result.values[scoreIndex] ?? null, result.passed);
    const track = steps.map((step) => ({ at: step[unit], score: step.score, passed: step.passed }));
    if (track.every((step): step is Track[number] => step.at !== null)) tracks.set(result, track);
  }
  return tracks;
}

/** The steps of a trial that has no snapshots. Its record does not count its turns. */
function onlyTheEnd(usage: TrialInfo["usage"], score: number | null, passed: boolean): TrialStep[] {
  const tokens = tokensIn(usage);
  return [
    { tokens: 0, dollars: 0, turns: 0, score: null, passed: null },
    { tokens, dollars: usage.dollars, turns: tokens === 0 ? 0 : null, score, passed },
  ];
}

export const endOf = (track: Track): number => track.at(-1)?.at ?? 0;
