import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { Count, Duration, Seed } from "../../../support/validation.js";
import { listInputs } from "../../../targets/inputs.js";
import type { NamedInput } from "../../idle-inputs.js";
import { checkOneTarget } from "../../making/corpus.js";
import { checkSince, Since } from "../../making/history/options.js";
import { ORIGINS } from "../task.js";

export const DEFAULT_COUNT = 5;
const DEFAULT_SECONDS = 60;
export const MAX_FAULTS = 100;

const Paths = z.array(z.string().transform((path) => resolve(path))).default([]);

export const CrashOptions = z
  .strictObject({
    /** How many tasks each target gets. */
    count: Count.default(DEFAULT_COUNT),
    /** How many faults each injected task has. By default it suits the program's size. */
    faults: Count.max(MAX_FAULTS).optional(),
    /** Keeps injected faults that a fuzzer or the project's tests set off. */
    easy: z.boolean().default(false),
    seed: Seed,
    /** The length of each campaign: in search of a reference, to guide injection, and to screen the injected faults. */
    time: Duration.default(DEFAULT_SECONDS),
    /** By default, all origins that suit the target, but for its history. */
    from: z
      .array(z.enum(ORIGINS, `expected one of ${ORIGINS.join(", ")}`))
      .min(1, "must not be empty")
      .optional(),
    since: Since,
    /** Files or folders of inputs to try as references, besides the target's own. */
    references: Paths,
    /** Folders of inputs that guide injection, instead of fuzzing. */
    corpus: Paths,
    faultType: z.array(z.string()).min(1, "must not be empty").optional(),
  })
  .superRefine(checkSince);
export type CrashOptions = z.output<typeof CrashOptions>;
export type MakeCrashOptions = z.input<typeof CrashOptions>;

/** Reads the files and folders that an option names. */
export function readInputs(paths: string[]): NamedInput[] {
  return listInputs(paths).map(({ path }) => ({ name: path, bytes: readFileSync(path) }));
}

/** A target's tasks depend on each other, so they are one unit. */
export function plan(options: CrashOptions, targets: unknown[]): CrashOptions[][] {
  checkOneTarget(options.corpus, targets);
  return [[options]];
}
