import { resolve } from "node:path";
import { z } from "zod";
import { FUZZER_NAMES } from "../../../languages/registry.js";
import { Count, Duration, Seed } from "../../../support/validation.js";
import { Policy } from "../task.js";

export const DEFAULT_COUNT = 15;
const DEFAULT_SECONDS = 60;
const DEFAULT_SHARE = 0.5;
const DEFAULT_TASKS_PER_FUNCTION = 2;
const MAX_CAMPAIGNS = 1000;
const DEFAULT_CAMPAIGNS = { frontier: 1, roadblock: 4 };

export const ReachOptions = z
  .strictObject({
    /** Tasks for each target. */
    count: Count.default(DEFAULT_COUNT),
    seed: Seed,
    policy: Policy.default("frontier"),
    engine: z.enum(FUZZER_NAMES).optional(),
    /** The length of each campaign. */
    time: Duration.optional(),
    campaigns: Count.max(MAX_CAMPAIGNS).optional(),
    /** Folders of inputs to mine instead of fuzzing. Each is one campaign. */
    corpus: z.array(z.string()).default([]),
    /** For roadblocks: how long a direction must stay untaken (θ), and in what share of campaigns (p). */
    threshold: Duration.optional(),
    share: z.number().min(0).max(1).optional(),
    /** For roadblocks: also keep directions that no campaign took. */
    unproven: z.boolean().default(false),
    /** Take a seeded sample instead of the latest. Roadblocks are always sampled. */
    sample: z.boolean().default(false),
    perFunction: Count.default(DEFAULT_TASKS_PER_FUNCTION),
    /** Also keep tasks that another task's reference passes. */
    overlap: z.boolean().default(false),
    /** Also keep directions in functions that the empty input enters. */
    startupCode: z.boolean().default(false),
  })
  .superRefine((options, context) => {
    const refuse = (fields: (keyof typeof options)[], message: string): void => {
      const given = fields.filter((field) => options[field] !== undefined && options[field] !== false);
      for (const field of given) context.addIssue({ code: "custom", path: [field], message });
    };
    if (options.policy !== "roadblock") refuse(["threshold", "share", "unproven"], "is only for the roadblock policy");
    if (options.corpus.length > 0) refuse(["engine", "campaigns"], "has no use with a corpus, since nothing is fuzzed");
  })
  .transform(({ engine = "libfuzzer", campaigns, time, corpus, share = DEFAULT_SHARE, ...rest }) => ({
    ...rest,
    share,
    from:
      corpus.length > 0
        ? { type: "corpus" as const, folders: corpus.map((folder) => resolve(folder)), seconds: time }
        : {
            type: "fuzzing" as const,
            engine,
            campaigns: campaigns ?? DEFAULT_CAMPAIGNS[rest.policy],
            seconds: time ?? DEFAULT_SECONDS,
          },
  }));

export type ReachOptions = z.output<typeof ReachOptions>;
export type MakeReachOptions = z.input<typeof ReachOptions>;
