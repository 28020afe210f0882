import { resolve } from "node:path";
import { z } from "zod";
import { FUZZER_NAMES } from "../../../languages/registry.js";
import { Count, Duration, DurationOrZero, Seed } from "../../../support/validation.js";

export const DEFAULT_COUNT = 1;
const MAX_COUNT = 1000;
const DEFAULT_SECONDS = 60;
const LONGEST_DEFAULT_REFERENCE_SECONDS = 3600;

export const ArenaOptions = z
  .strictObject({
    /** Tasks for each target. Each has a campaign of its own. */
    count: Count.max(MAX_COUNT).default(DEFAULT_COUNT),
    seed: Seed,
    engine: z.enum(FUZZER_NAMES).default("libfuzzer"),
    /** The length of the campaign that gives the baseline. */
    time: Duration.default(DEFAULT_SECONDS),
    /** Folders whose inputs together give the baseline, instead of a campaign. */
    corpus: z.array(z.string()).default([]),
    /** How long fuzzing goes on after the baseline is frozen. With 0, the task has no reference. */
    referenceTime: DurationOrZero.optional(),
  })
  .refine(({ corpus, count }) => corpus.length === 0 || count === 1, {
    path: ["count"],
    message: "must be 1 with a corpus, which gives one baseline",
  })
  .transform(({ corpus, referenceTime, ...rest }) => ({
    ...rest,
    corpus: corpus.map((folder) => resolve(folder)),
    referenceTime: referenceTime ?? Math.min(rest.time, LONGEST_DEFAULT_REFERENCE_SECONDS),
  }));

export type ArenaOptions = z.output<typeof ArenaOptions>;
export type MakeArenaOptions = z.input<typeof ArenaOptions>;
