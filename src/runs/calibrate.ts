import { z } from "zod";
import type { Context } from "../core/context.js";
import type { Panel } from "../core/panel.js";
import type { Contestant, Trial } from "../core/trial.js";
import { kindNamed } from "../kinds/registry.js";
import { readSolveRates, type SolveRate, writeSolveRates } from "../suites/solve-rates.js";
import { Suite } from "../suites/suite.js";
import { BranchmarkError, UsageError } from "../support/errors.js";
import { withOutputFolder } from "../support/output-folder.js";
import { isStarter } from "../support/starters.js";
import { validate } from "../support/validation.js";
import { formPanel } from "./panel.js";
import { NO_RATES, rateTasks } from "./rating.js";
import { type SuiteTrials, trialsOfSuite } from "./suite-trials.js";

const Options = z.strictObject({
  /** Drops the earlier rates of the tasks that these runs do not cover, and replaces the panel. */
  replace: z.boolean().default(false),
  /** Leaves the panel, or the lack of one, as it is. */
  ratesOnly: z.boolean().default(false),
  /** Counts only the contestants that have, for each field, one of its values. It implies `ratesOnly`. */
  where: z.record(z.string(), z.array(z.string()).min(1, "must have a value")).default({}),
  /** Where the runs' suites are, if they have moved. */
  suites: z.array(z.string()).default([]),
});
export type CalibrateOptions = z.input<typeof Options>;

/** `members` and `difficulty` are those of the suite's panel, and empty where it has none. */
export interface Calibration extends Panel {
  /** The rates that these runs gave, by task id. */
  solveRates: Record<string, SolveRate>;
  /** How many of the other tasks keep an earlier rate, and how many have none. */
  kept: number;
  unrated: number;
  /** Whether this call froze the panel, which changes the scores of all runs of the suite. */
  frozePanel: boolean;
  warnings: string[];
}

/** The fields that `where` can name, with their values spelled as in a report. */
const CONTESTANT_FIELDS = new Map<string, (contestant: Contestant) => string>([
  ["agent", ({ agent }) => agent],
  ["model", ({ model }) => model ?? "none"],
  ["effort", ({ effort }) => effort ?? "default"],
  ["mode", ({ mode }) => mode],
]);

/** Stores the solve rate of each task that `runs` cover, and freezes a panel where they make one. */
export async function calibrate(
  context: Context,
  dir: string,
  runs: string[],
  options: CalibrateOptions,
): Promise<Calibration> {
  const { replace, ratesOnly, where, suites } = validate(Options, options, (problems) => new UsageError(problems));
  if (runs.length === 0) throw new UsageError("Name at least one run.");
  await Suite.open(dir);
  if (isStarter(dir))
    throw new UsageError(
      "A starter suite cannot be changed. " +
        `For a copy with solve rates: branchmark select ${dir} --rates-from RUN --out DIR`,
    );
  return withOutputFolder(dir, "suite", async () => {
    const suite = await Suite.open(dir);
    const suiteTrials = await trialsOfSuite(context, suite, runs, suites);
    const rates = await rateTasks(suite, trialsWhere(suiteTrials.trials, where));
    const leavesPanel = ratesOnly || Object.keys(where).length > 0;
    const { panel, warnings } = leavesPanel ? { warnings: [] } : await newPanel(suite, suiteTrials, replace);
    if (rates.size === 0 && !panel) throw new BranchmarkError([NO_RATES, ...warnings].join(" "));

    const earlier = replace ? [] : await readSolveRates(suite);
    const all = new Map([...earlier, ...rates]);
    await writeSolveRates(suite, all);
    if (panel) await suite.setPanel(panel);
    return {
      solveRates: Object.fromEntries(rates),
      kept: all.size - rates.size,
      unrated: suite.ids.length - all.size,
      frozePanel: panel !== undefined,
      ...(suite.panel ?? { members: [], difficulty: {} }),
      warnings: rates.size === 0 ? [NO_RATES] : warnings,
    };
  });
}

function trialsWhere(trials: Trial[], where: Record<string, string[]>): Trial[] {
  let left = trials;
  for (const [field, values] of Object.entries(where)) {
    const read = CONTESTANT_FIELDS.get(field);
    if (!read) {
      const fields = [...CONTESTANT_FIELDS.keys()].join(", ");
      throw new UsageError(`Unknown field "${field}" in --where. Choose from: ${fields}.`);
    }
    left = left.filter((trial) => values.includes(read(trial)));
    const absent = values.find((value) => !left.some((trial) => read(trial) === value));
    if (absent !== undefined) throw new UsageError(`--where ${field}=${absent} matches no trial of these runs.`);
  }
  return left;
}

/** The panel to freeze, if there is one. A suite's panel is never replaced unasked, nor by less than a whole one. */
async function newPanel(
  suite: Suite,
  suiteTrials: SuiteTrials,
  replace: boolean,
): Promise<{ panel?: Panel; warnings: string[] }> {
  const tasks = await suite.tasks(({ kind }) => kindNamed(kind).difficulty !== undefined);
  if (tasks.length === 0) return { warnings: [] };
  if (suite.panel && !replace)
    return { warnings: ["The suite keeps its panel. Another would change every score; to do that, give --replace."] };
  const formed = formPanel(tasks, suiteTrials);
  if (!("obstacle" in formed)) return { panel: formed, warnings: [] };
  if (suite.panel)
    throw new BranchmarkError(
      `These runs cannot replace the panel. ${formed.obstacle} To replace the solve rates alone, add --rates-only.`,
    );
  return { warnings: [`No panel was frozen, so scores are as they were. ${formed.obstacle}`] };
}
