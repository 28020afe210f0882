// What is kept of the stored trials. It is plain JSON, since the viewer analyses it in the browser with the same code.

import type { Usage } from "../core/agent.js";
import type { Contrast, Progress } from "../core/analysis.js";
import type { Contestant } from "../core/trial.js";

export interface Measure {
  key: string;
  label: string;
  /** A share and a score run from 0 to 1, and have an interval. */
  unit: "share" | "score" | "number";
  summed?: boolean;
  minor?: boolean;
  /** Whether each task counts by its difficulty. */
  weighted?: boolean;
}

export interface FacetInfo {
  key: string;
  label: string;
  order?: readonly string[];
}

export interface KindInfo {
  name: string;
  rankedBy: string;
  modes: string[];
  /** The pass rate, the kind's metrics, and the score. */
  measures: Measure[];
  outcomes: string[];
  facets: FacetInfo[];
  breakdown: string[];
  contrasts: Contrast[];
  series: Progress["series"];
  hasFindings: boolean;
}

export interface TaskInfo {
  id: string;
  program: string;
  /** Tasks with the same value, such as those of one bug, are not independent samples. */
  family: string;
  difficulty: number;
  /** By the keys of the kind's facets. */
  facets: Record<string, string>;
  /** Describes the task, and can give its answer away. */
  summary?: string;
}

export interface TrialRef {
  id: string;
  task: string;
  sample: number;
}

/** A trial's time budget is divided into this many steps for its progress. */
export const STEPS = 100;

/** What a trial had in place once it had spent this much. Each field but `tokens` is null where it is not known. */
export interface TrialStep {
  tokens: number;
  dollars: number | null;
  turns: number | null;
  score: number | null;
  passed: boolean | null;
}

export interface Result {
  outcome: string;
  passed: boolean;
  reward: number;
  stop: string;
  seconds: number;
  /** One for each measure of the kind. */
  values: (number | null)[];
  /** One row for each step at which a value changed: the step, and then the value of each series. */
  progress?: number[][];
  /** Each holds until the next, and the last is the trial's end. Absent where the trial has no snapshots. */
  steps?: TrialStep[];
}

export interface TrialInfo extends TrialRef {
  usage: Usage;
  toolCalls: number;
  queries: number;
  /** Null where the trial ended in an error. */
  result: Result | null;
}

/** One contestant of one run. */
export interface Entry extends Contestant {
  /** Unique on its board. */
  name: string;
  /** The run's folder, as the user named it. */
  run: string;
  /** A name for the run that is unique among the runs, and is not a path. */
  runName: string;
  baseline: boolean;
  budgetSeconds: number;
  pending: number;
  trials: TrialInfo[];
  /** The pending trials that already have a folder. */
  open: (TrialRef & { state: "unfinished" | "damaged" })[];
}

export interface FindingInfo {
  id: string;
  program: string;
  status: "confirmed" | "unconfirmed" | "rejected";
  runName: string;
  trials: string[];
}

/** The data of one leaderboard, which is all that can be ranked together: one kind of task, on one suite, with one panel. */
export interface BoardData {
  id: string;
  suite: string;
  kind: KindInfo;
  entries: Entry[];
  tasks: TaskInfo[];
  findings: FindingInfo[];
}

export interface Dataset {
  boards: BoardData[];
  warnings: string[];
}
