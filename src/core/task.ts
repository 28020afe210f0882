import { z } from "zod";
import { Name } from "../support/validation.js";

/** What every kind's tasks have. A kind adds its own fields, and none of them is secret from a reader of the suite. */
export const TaskFields = z.object({
  id: Name,
  kind: Name,
  target: Name,
  /** False where no reference shows that the task can be solved. */
  proven: z.boolean(),
  /** A task from another benchmark records the format, and what the task is called there. */
  importedFrom: z.object({ format: Name, name: z.string() }).optional(),
});
export type Task = z.infer<typeof TaskFields>;

/** Files by relative path. */
export type Files = ReadonlyMap<string, Uint8Array>;

/** What an agent hands in: an input, a script, a set of crash candidates, a test. */
export interface Submission {
  files: Files;
  /** Why something that the agent left could not be taken. */
  refused?: string;
}

/** A kind's grade adds the evidence for its outcome. */
export const Grade = z.looseObject({
  passed: z.boolean(),
  reward: z.number(),
  normalized: z.number().min(0).max(1),
  outcome: z.string(),
});
export type Grade = z.infer<typeof Grade>;
