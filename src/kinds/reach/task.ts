import { z } from "zod";
import type { LoadedTask } from "../../core/kind.js";
import { type Files, TaskFields } from "../../core/task.js";
import { BranchSite, FunctionSite } from "../../execution/coverage/sites.js";
import { BranchmarkError } from "../../support/errors.js";
import { StoredFormat } from "../../support/stored.js";
import { decodeText } from "../../support/text.js";

export const Policy = z.enum(["frontier", "roadblock"]);

/** What it took a fuzzer to solve a task. This is the task's difficulty. */
export const Effort = z.object({
  /** A fuzzer's name, or "corpus" for inputs that the user gave. */
  engine: z.string(),
  campaigns: z.int(),
  campaignSeconds: z.number(),
  /** How many of the campaigns took the direction. */
  solved: z.int(),
  /** The mean time until it was first taken. A campaign that never took it counts with its whole length. */
  seconds: z.number(),
});
export type Effort = z.infer<typeof Effort>;

export const ReachTask = TaskFields.extend({
  function: z.string(),
  functionStart: FunctionSite.omit({ name: true }),
  branch: BranchSite,
  branchType: z.enum(["condition", "case", "implicit-default", "range-for"]),
  direction: z.boolean(),
  condition: z.string(),
  policy: z.enum([...Policy.options, "imported"]),
  /** An imported task has no effort. */
  effort: Effort.optional(),
  /** What an imported task says of its inputs, for a target that says nothing. */
  inputFormat: z.string().optional(),
});
export type ReachTask = z.infer<typeof ReachTask>;
export type LoadedReachTask = LoadedTask<ReachTask>;

export const functionOf = (task: ReachTask): FunctionSite => ({ name: task.function, ...task.functionStart });

export interface Answer {
  reference: Uint8Array;
  /** The distinct functions on the reference's call stack that the empty input does not enter, outermost first. */
  path: FunctionSite[];
}

const pathFormat = new StoredFormat("reach-path", 1, z.object({ path: z.array(FunctionSite) }));

export function packAnswer({ reference, path }: Answer): Files {
  return new Map([
    ["reference", reference],
    ["path.json", Buffer.from(pathFormat.stringify({ path }))],
  ]);
}

/** An unproven task has no answer. */
export function answerOf({ task, secrets }: LoadedReachTask): Answer | undefined {
  if (!task.proven) return undefined;
  const reference = secrets.get("reference");
  const path = secrets.get("path.json");
  if (!reference || !path) throw new BranchmarkError(`The task ${task.id} is marked proven, and has no reference.`);
  return { reference, ...pathFormat.parse(decodeText(path), `private/tasks/${task.id}/path.json`) };
}
