import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import { contestantKey, type Trial } from "../../core/trial.js";
import { TrialScanner } from "../../runs/scan.js";
import {
  type ContestantRecord,
  type RunRecord,
  readRecord,
  suiteOf,
  trialFile,
  trialFormat,
} from "../../runs/store.js";
import { Suite } from "../../suites/suite.js";
import { BranchmarkError, throwIfCancelled } from "../../support/errors.js";
import { statIfPresent } from "../../support/files.js";
import { suiteFolder } from "../../support/starters.js";
import type { Converted, Flag, Skipped } from "../contract.js";
import { refuseKeysIn } from "../keys.js";
import { nothing } from "../output.js";
import { TrialFilter } from "./filter.js";

export const RUN_FLAGS: Flag[] = [
  {
    usage: "--where <field=value>",
    description: "only these attempts, such as passed=true, outcome=NAME or program=lua; can be repeated",
    value: "condition",
  },
  { usage: "--suite <dir>", description: "where the run's suite is, if it has moved" },
];

export const RunOptions = z.strictObject({
  where: z.record(z.string(), z.array(z.string()).min(1, "must have a value")).default({}),
  suite: z.string().optional(),
});

/** Transcripts need no suite, so one that has moved is no error unless the user named it. */
async function findSuite(dir: string, record: RunRecord, named: string | undefined): Promise<Suite | undefined> {
  if (named === undefined) {
    const usual = suiteFolder(suiteOf(dir, record));
    return (await statIfPresent(join(usual, "suite.json"))) ? Suite.open(usual) : undefined;
  }
  const suite = await Suite.open(named);
  if (suite.id !== record.suite.id) throw new BranchmarkError(`${named} is not the suite of ${dir}.`);
  return suite;
}

/** A run whose transcripts are to be exported. */
export class ExportedRun {
  private constructor(
    readonly context: Context,
    readonly dir: string,
    readonly record: RunRecord,
    readonly suite: Suite | undefined,
    readonly filter: TrialFilter,
  ) {}

  static async open(context: Context, dir: string, options: z.output<typeof RunOptions>): Promise<ExportedRun> {
    const record = await readRecord(dir);
    const suite = await findSuite(dir, record, options.suite);
    // A transcript shows whatever its agent read.
    if (suite) await refuseKeysIn(context, suite);
    const filter = await TrialFilter.of(dir, options.where, suite ? [suite.dir] : [], context.signal);
    return new ExportedRun(context, dir, record, suite?.id === record.suite.id ? suite : undefined, filter);
  }

  contestantOf(trial: Trial): ContestantRecord | undefined {
    return this.record.entrants.find((one) => contestantKey(one) === contestantKey(trial));
  }

  /** Calls `write` for each trial that the filter keeps. A `BranchmarkError` from it leaves that trial out. */
  async eachTrial(write: (trial: Trial) => Promise<void>): Promise<Omit<Converted, "notes">> {
    const { context, dir, filter } = this;
    const { trials, problems } = await new TrialScanner(dir, (it) => filter.keepsAnyAttemptOf(it)).scan(context.signal);
    const chosen = trials.filter((found) => filter.keepsId(found.id) && (found.state !== "finished" || found.kept));
    const ids: string[] = [];
    const skipped: Skipped[] = problems.map((reason) => ({ what: dir, reason }));
    await activity(context, "Exporting", async (update) => {
      for (const { id, ...found } of chosen) {
        throwIfCancelled(context.signal);
        try {
          if (found.state === "damaged") throw new BranchmarkError(found.problem);
          if (found.state === "unfinished") throw new BranchmarkError("it is not finished");
          await write(await trialFormat.read(trialFile(dir, id)));
          ids.push(id);
          update(`${ids.length} of ${chosen.length} trials`);
        } catch (error) {
          throwIfCancelled(context.signal);
          if (!(error instanceof BranchmarkError)) throw error;
          skipped.push({ what: id, reason: error.message });
        }
      }
    });
    if (ids.length > 0) return { ids, skipped };
    const which = chosen.length < trials.length ? " among those that --where selects" : "";
    throw nothing(`${dir} has no trial to export${which}.`, skipped);
  }
}
