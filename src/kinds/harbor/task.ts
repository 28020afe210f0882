import { z } from "zod";
import type { LoadedTask } from "../../core/kind.js";
import { type Files, TaskFields } from "../../core/task.js";
import { InnerPath } from "../../support/validation.js";
import { Network } from "./network/policy.js";

/** Where SWE-Test's tasks want their input, in the workspace. */
export const SEED_FILE = "final_seed";

export const Folder = z
  .string()
  .regex(/^(\/(?!\.\.?(\/|$))[^/\0\n]+)+$|^\/$/, 'expected an absolute path without ".."');
export const Variables = z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string().regex(/^[^\0]*$/));

/** A task that came from Harbor. It brings its own image and its own verifier. */
export const HarborTask = TaskFields.extend({
  kind: z.literal("harbor"),
  instruction: z.string(),
  /** By default it is the image's own. */
  workdir: Folder.optional(),
  env: Variables,
  memoryBytes: z.int().positive(),
  verifier: z.object({
    seconds: z.number().positive(),
    env: Variables,
    executables: z.array(InnerPath),
    /** Left out where the verifier has no network, as in every task of version 1. */
    network: Network.optional(),
  }),
  /** What the verifier gives for a pass. */
  fullReward: z.number().positive(),
});
export type HarborTask = z.infer<typeof HarborTask>;

export type LoadedHarborTask = LoadedTask<HarborTask>;

/** The secrets are `tests/`, and `reference/` with the submission that the task's solution made. */
export function secretsUnder({ secrets }: LoadedHarborTask, folder: "tests" | "reference"): Files {
  const prefix = `${folder}/`;
  const files = [...secrets].filter(([path]) => path.startsWith(prefix));
  return new Map(files.map(([path, bytes]) => [path.slice(prefix.length), bytes]));
}
