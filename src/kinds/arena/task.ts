import { z } from "zod";
import type { LoadedTask } from "../../core/kind.js";
import { TaskFields } from "../../core/task.js";
import { UndefinedCheck } from "../../core/undefined-checks.js";
import { sha256 } from "../../support/hash.js";

const Tally = z.object({ covered: z.int(), count: z.int() });
const Totals = z.object({ regions: Tally, lines: Tally, branches: Tally, functions: Tally });

/** How flat the corpus's coverage had become. */
export const Growth = z.object({
  seconds: z.number(),
  /** The branches covered at the start, and after each tenth of the time. */
  branches: z.array(z.int()),
  /** When the last input that covered anything new was found. */
  lastGainSeconds: z.number(),
  /** The share of the covered branches that came in the second half of the time. */
  lateShare: z.number(),
});
export type Growth = z.infer<typeof Growth>;

export const BY_AGENTS = "agents";

export const ArenaTask = TaskFields.extend({
  baseline: z.object({
    /** A fuzzer's name, or "corpus" for inputs that the user gave. */
    from: z.string(),
    /** How many distinct inputs there were, how many of them crashed or were stopped, and how many were kept. */
    candidates: z.int(),
    failed: z.int(),
    inputs: z.int(),
    /** How many inputs were lifted from the source, and how many came from agents. Versions 1 and 2 lack these. */
    lifted: z.int().optional(),
    earlier: z.int().optional(),
    /** As measured when the task was made. Grading measures them again. */
    totals: Totals,
    /** This is null for a corpus whose files are all of one age. */
    growth: Growth.nullable(),
  }),
  /** What more fuzzing found, or agents if `engine` is `BY_AGENTS`. */
  reference: z.object({ engine: z.string(), seconds: z.number(), inputs: z.int(), reward: z.number() }),
  /** The checks of UndefinedBehaviorSanitizer that findings are confirmed without. Version 1 lacks this. */
  disabledChecks: z.array(UndefinedCheck).optional(),
});
export type ArenaTask = z.infer<typeof ArenaTask>;

export type LoadedArenaTask = LoadedTask<ArenaTask>;

/** An input is known by its content, whatever its name. */
export interface Input {
  sha256: string;
  bytes: Uint8Array;
}

export const inputOf = (bytes: Uint8Array): Input => ({ sha256: sha256(bytes), bytes });
