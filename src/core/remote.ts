import type { Files, Grade, Task } from "./task.js";

/** How a kind deals with a caller that may see none of its answers. */
export interface Remote<T extends Task, Loaded> {
  /** Where the submission's file of this index goes, if the caller gave it no path. */
  pathFor(task: T, index: number): string;
  /** Throws a `BranchmarkError` for files that the grader would refuse. */
  check(loaded: Loaded, files: Files): void;
  /** The fields of this grade, beside the four that all have, that tell nothing of an answer. */
  disclose(grade: Grade): Record<string, unknown>;
}
