import type { Analysis } from "../../core/analysis.js";
import type { Metric, Scored } from "../../core/kind.js";
import type { Grade } from "../../core/task.js";
import { groupBy, mean, sum } from "../../support/collections.js";
import { share } from "../scoring.js";
import { WITH_FUZZER } from "../workspace.js";
import type { CrashGrade } from "./grade.js";
import { MOST_SIGNATURES } from "./scorecard.js";
import { type CrashTask, injectedCount, ORIGINS } from "./task.js";

const found = (grade: Grade): number => (grade as CrashGrade).signatures.length;
const published = (grade: Grade): number => Math.min(MOST_SIGNATURES, found(grade));

/** How many faults or signatures were found, whichever of them the task scores, with no cap. */
const scoring = (grade: Grade): number => (grade.scoredBy === "injected-faults" ? grade.reward : found(grade));

/**
 * The sum over tasks of the mean over each task's samples. Pooling the samples' signatures would reward running more.
 */
function overTasks(trials: Scored[], value: (trial: Scored) => number): number | null {
  if (trials.length === 0) return null;
  return sum([...groupBy(trials, ({ task }) => task).values()].map((samples) => mean(samples.map(value))));
}

const points = (trials: Scored[]): number | null => overTasks(trials, (it) => it.difficulty * published(it.grade));
const maxPoints = (trials: Scored[]): number | null => overTasks(trials, (it) => it.difficulty * MOST_SIGNATURES);
const uncappedPoints = (trials: Scored[]): number | null => overTasks(trials, (it) => it.difficulty * found(it.grade));

const publishedScore = (trials: Scored[]): number | null => share(points(trials) ?? 0, maxPoints(trials) ?? 0);

export function score(trials: Scored[]): number | null {
  const earned = overTasks(trials, (it) => it.difficulty * it.grade.normalized);
  return share(earned ?? 0, overTasks(trials, (it) => it.difficulty) ?? 0);
}

const whereFixesAreKnown = (field: "bugs" | "shared") => (trials: Scored[]) =>
  overTasks(
    trials.filter(({ grade }) => grade[field] !== null),
    ({ grade }) => (grade as CrashGrade)[field]?.length ?? 0,
  );

const total = (key: string, label: string, of: Metric["of"]): Metric => ({
  key,
  label,
  unit: "number",
  summed: true,
  of,
});

export const METRICS: Metric[] = [
  total("crashed", "Tasks crashed", (trials) => overTasks(trials, (it) => Number(found(it.grade) > 0))),
  total("signatures", "Signatures", (trials) => overTasks(trials, (it) => found(it.grade))),
  total("bugs", "Bugs", whereFixesAreKnown("bugs")),
  total("shared", "Shared", whereFixesAreKnown("shared")),
  total("uncappedPoints", "Uncapped", uncappedPoints),
  total("points", "Points", points),
  total("maxPoints", "Of", maxPoints),
  { key: "publishedScore", label: "Published score", weighted: true, of: publishedScore },
];

/**
 * Returns the share of the injected faults that were found. Any other task is solved by one signature for each known
 * class of crash. This also works for outdated grades.
 */
function solved(task: CrashTask, grade: Grade): number {
  const injected = injectedCount(task);
  if (injected > 0) return ((grade as CrashGrade).bugs?.length ?? 0) / injected;
  const known = Math.min(MOST_SIGNATURES, Math.max(1, task.faults.length));
  return Math.min(1, found(grade) / known);
}

export const ANALYSIS: Analysis<CrashTask> = {
  outcomes: ["crash", "shared-crash", "no-crash"],
  facets: [{ key: "origin", label: "Origin", of: ({ origin }) => origin, order: ORIGINS }],
  breakdown: ["crashed", "uncappedPoints", "points", "maxPoints"],
  contrasts: [{ label: "a fuzzer", from: "source", to: WITH_FUZZER }],
  solved,
  isOutdated: (grade) => grade.scoredBy === undefined && found(grade) > 0,
};

/**
 * Returns FuzzingBrain-Bench's difficulty tier, from 1 (easiest) to 5. It follows from the share of the panel that
 * crashed the task, and from the most that one member found. A member with several samples counts by its means.
 */
export function difficulty(panel: Grade[][]): number {
  const shareCrashed = mean(panel.map((samples) => mean(samples.map(({ passed }) => Number(passed)))));
  const mostFound = Math.max(...panel.map((samples) => mean(samples.map(scoring))));
  if (shareCrashed === 0) return 5;
  if (shareCrashed === 1) return 1;
  if (shareCrashed <= 0.5 && mostFound <= 2) return 4;
  if (shareCrashed >= 0.5 && mostFound >= 3) return 2;
  return 3;
}
