import { join } from "node:path";
import { z } from "zod";
import type { Context } from "../../core/context.js";
import { countBy } from "../../support/collections.js";
import { BranchmarkError, UsageError } from "../../support/errors.js";
import { checkNewOrEmpty } from "../../support/output-folder.js";
import { FILE_JOBS, inParallel } from "../../support/parallel.js";
import { plural } from "../../support/text.js";
import { Seed, validate } from "../../support/validation.js";
import { readSolveRates } from "../solve-rates.js";
import { Suite } from "../suite.js";
import { marksOf, readFootprints } from "./marks.js";
import { groupsOf, LEVELS, type Level, type Marked, testPart } from "./partition.js";
import { Programs } from "./programs.js";
import { createWhole, writeSubset } from "./subset.js";

const BETWEEN = "must be above 0 and below 1";
const SplitRequest = z.strictObject({
  suite: z.string(),
  by: z.enum(LEVELS, "expected program, function or family"),
  /** A new or empty folder, which gets the suites `train` and `test`. */
  out: z.string().min(1, "must not be empty"),
  /** The share of each kind's tasks for the test suite. Tasks move in groups, so it is met as nearly as they allow. */
  testShare: z.number().gt(0, BETWEEN).lt(1, BETWEEN).default(0.2),
  seed: Seed,
});
export type SplitRequest = z.input<typeof SplitRequest>;

interface Part {
  suite: string;
  tasks: number;
  kinds: Record<string, number>;
}

export interface SplitResult {
  by: Level;
  /** How many sets of tasks had to stay together, and the size of the largest. */
  groups: number;
  largestGroup: number;
  train: Part;
  test: Part;
}

/** Writes two suites that share no task, and nothing of what `by` names. They appear together or not at all. */
export async function splitSuite(context: Context, request: SplitRequest): Promise<SplitResult> {
  const { suite: dir, by, out, testShare, seed } = validate(SplitRequest, request, (text) => new UsageError(text));
  const suite = await Suite.open(dir);
  const rates = await readSolveRates(suite);
  // Finding the tasks' footprints can take minutes, so a wrong folder is refused first.
  await checkNewOrEmpty(out);

  const footprints = await readFootprints(context, suite);
  const targets = footprints.map(({ target }) => target);
  const programs = await Programs.among(context, targets);
  const tasks = await inParallel(
    footprints,
    FILE_JOBS,
    async ({ task: { id, kind }, target, footprint }): Promise<Marked> => {
      return { id, kind, ...(await marksOf(programs, target, footprint)) };
    },
  );
  const groups = groupsOf(tasks, by);
  if (groups.length < 2) throw new BranchmarkError(`${dir} cannot be split by ${by}: ${whyInseparable(tasks, by)}.`);

  const inTest = testPart(groups, testShare, seed);
  const parts = { train: tasks.filter(({ id }) => !inTest.has(id)), test: tasks.filter(({ id }) => inTest.has(id)) };
  await createWhole(context, out, async (partial) => {
    for (const [name, own] of Object.entries(parts))
      await writeSubset(context, join(partial, name), { from: suite, ids: own.map(({ id }) => id), rates });
  });
  const describe = (name: keyof typeof parts): Part => ({
    suite: join(out, name),
    tasks: parts[name].length,
    kinds: countBy(parts[name], ({ kind }) => kind),
  });
  const largestGroup = groups.reduce((most, { length }) => Math.max(most, length), 0);
  return { by, groups: groups.length, largestGroup, train: describe("train"), test: describe("test") };
}

function whyInseparable(tasks: Marked[], by: Level): string {
  if (tasks.length < 2) return `it has ${plural(tasks.length, "task")}`;
  const programs = [...new Set(tasks.map(({ program }) => program))];
  if (by === "program" && programs.length === 1) return `all its tasks are from one program, ${programs[0]}`;
  const whole = tasks.find((task) => task.whole);
  if (whole && by !== "program")
    return `${whole.id} is about all of ${whole.program}, so the other tasks must stay with it`;
  return "all its tasks are linked through the functions or bugs that they share";
}
