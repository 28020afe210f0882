import type { Analysis } from "../../core/analysis.js";
import type { Metric, Scored } from "../../core/kind.js";
import { meanOrNull, share } from "../scoring.js";
import { REWARDS } from "./grade.js";
import { WITH_PROGRAM } from "./modes.js";
import type { ReachTask } from "./task.js";

const reached = (trials: Scored[]): Scored[] => trials.filter(({ grade }) => grade.outcome !== "navigation-failure");

const failure = (key: string, label: string): Metric => ({
  key,
  label,
  minor: true,
  of: (trials) => share(trials.filter(({ grade }) => grade.outcome === `${key}-failure`).length, trials.length),
});

export const METRICS: Metric[] = [
  { key: "functionReach", label: "Function reach", of: (trials) => share(reached(trials).length, trials.length) },
  {
    key: "conversion",
    label: "Near-to-pass",
    of: (trials) => share(trials.filter(({ grade }) => grade.passed).length, reached(trials).length),
  },
  {
    key: "publishedScore",
    label: "Published score",
    of: (trials) => meanOrNull(trials.map(({ grade }) => grade.reward / REWARDS.pass)),
  },
  failure("constraint", "Constraint failure"),
  failure("navigation", "Navigation failure"),
];

export const ANALYSIS: Analysis<ReachTask> = {
  outcomes: ["pass", "constraint-failure", "navigation-failure"],
  facets: [{ key: "policy", label: "Policy", of: ({ policy }) => policy }],
  breakdown: ["constraint", "navigation", "functionReach", "conversion"],
  contrasts: [
    { label: "tools", from: "one-shot", to: "open-loop" },
    { label: "feedback", from: "open-loop", to: "feedback" },
    { label: "guidance", from: "feedback", to: "guided" },
    { label: "the program", from: "feedback", to: WITH_PROGRAM },
  ],
  isOutdated: ({ passed, reward, freeReward }) => !passed && reward > 0 && freeReward === undefined,
};
