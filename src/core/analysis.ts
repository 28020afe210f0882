import type { Grade, Task } from "./task.js";

/** A way to divide a kind's tasks, beside their program and its domain. */
export interface Facet<T extends Task = Task> {
  key: string;
  label: string;
  /** A value goes into shared reports, so it must not give an answer away. */
  of(task: T): string;
  /** The order of the values, where it is not that of their text. */
  order?: readonly string[];
}

/** What one mode adds to another. */
export interface Contrast {
  /** Completes "The gain from". */
  label: string;
  from: string;
  to: string;
}

/** Shares from 0 to 1 that change as a trial goes on. */
export interface Progress {
  series: { key: string; label: string; unit: "share" | "score" }[];
  /** In order of time, with a value for each series. A moment without a time is at the trial's end. */
  of(grade: Grade): { seconds: number | null; values: number[] }[];
}

/** What a report asks of a kind, beyond its score and metrics. */
export interface Analysis<T extends Task = Task> {
  /** The outcomes that a grade can have, the best first. */
  outcomes: string[];
  facets: Facet<T>[];
  /** The metrics that are given for each value of a facet, beside the figure that ranks. */
  breakdown: string[];
  contrasts: Contrast[];
  /** Tasks of one family are so alike that an interval must not count them as independent. */
  family?(task: T): string;
  progress?: Progress;
  /**
   * How much of its task a grade solves, from 0 to 1. By default it is the figure that ranks: a pass, or `normalized`.
   */
  solved?(task: T, grade: Grade): number;
  /** Whether a stored grade follows an earlier rule, so that its score does not compare with a new one. */
  isOutdated?(grade: Grade): boolean;
}
