import { z } from "zod";
import type { MakeCommandLine } from "../../../core/kind.js";
import { Count, Seed } from "../../../support/validation.js";
import { Since } from "../../making/history/options.js";
import { TestTime, WITNESS_COMMAND_LINE, WitnessOptions } from "../../witness/public.js";

/** A submission can change up to 200 files, and may have three tests for each bug. */
const MAX_BUGS = 60;

/** A hunt's bugs are made as witness tasks are, with these of their options. */
const ForBugs = z.strictObject({
  seed: Seed,
  from: z.array(z.string()).optional(),
  since: Since,
  bugType: z.array(z.string()).optional(),
  easy: z.boolean().default(false),
  testTime: TestTime,
});

export const HuntOptions = ForBugs.extend({
  /** How many hunts each target gets. They share no bug. */
  count: Count.default(1),
  /** How many bugs each has. By default it suits the project's size. */
  bugs: Count.max(MAX_BUGS, `must be ${MAX_BUGS} or less`).optional(),
}).superRefine(({ count: _, bugs: __, ...forBugs }, context) => {
  for (const { path, message } of WitnessOptions.safeParse(forBugs).error?.issues ?? [])
    context.addIssue({ code: "custom", path, message });
});
export type HuntOptions = z.output<typeof HuntOptions>;
export type MakeHuntOptions = z.input<typeof HuntOptions>;

const SHARED_FLAG = /^--(easy|from|since|bug-type|test-time)\b/;

export const COMMAND_LINE: MakeCommandLine = {
  defaultCount: 1,
  flags: [
    {
      syntax: "--bugs <n>",
      help: "independent bugs in each hunt (default: to suit the project's size)",
      value: "number",
    },
    ...WITNESS_COMMAND_LINE.flags.filter(({ syntax }) => SHARED_FLAG.test(syntax)),
  ],
};
