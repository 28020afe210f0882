import { resolve } from "node:path";
import { z } from "zod";
import { Count, Duration, Seed } from "../../../support/validation.js";
import { checkOneTarget } from "../../corpus.js";
import { ORIGINS } from "../task.js";

export const MOST_FAULTS = 100;

const Paths = z.array(z.string().transform((path) => resolve(path))).default([]);

export const CrashOptions = z.strictObject({
  /** For each target. */
  count: Count.default(5),
  /** In each injected task. By default it suits the program's size. */
  faults: Count.max(MOST_FAULTS).optional(),
  /** Keeps injected faults that a fuzzer or the project's tests set off. */
  easy: z.boolean().default(false),
  seed: Seed,
  /** Of each search for a reference, of the campaign that guides injection, and of the one that screens its faults. */
  time: Duration.default(60),
  /** All that suit the target, by default. */
  from: z
    .array(z.enum(ORIGINS, `expected one of ${ORIGINS.join(", ")}`))
    .min(1, "must not be empty")
    .optional(),
  /** Files or folders of inputs to try as references, besides the target's own. */
  references: Paths,
  /** Folders of inputs that guide injection, instead of fuzzing. */
  corpus: Paths,
  faultType: z.array(z.string()).min(1, "must not be empty").optional(),
});
export type CrashOptions = z.output<typeof CrashOptions>;
export type MakeCrashOptions = z.input<typeof CrashOptions>;

export function plan(options: CrashOptions, targets: unknown[]): CrashOptions[][] {
  checkOneTarget(options.corpus, targets);
  return [[options]];
}
