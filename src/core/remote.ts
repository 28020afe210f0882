import type { Files, Grade, Task } from "./task.js";

/** How a kind deals with a caller that may see none of its answers. */
export interface Remote<T extends Task, Loaded> {
  /** Returns the path for the submission's file of this index, if the caller gave it none. */
  pathFor(task: T, index: number): string;
  /** Throws a `BranchmarkError` for files that the grader would refuse. */
  check(loaded: Loaded, files: Files): void;
  /** The fields of this grade, beside the four that all have, that tell nothing of an answer. */
  disclose(grade: Grade): Record<string, unknown>;
}
