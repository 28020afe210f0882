import { OutOfFunds } from "../../../core/agent-job.js";
import { activity } from "../../../core/context.js";
import { groupBy } from "../../../support/collections.js";
import { inParallel } from "../../../support/parallel.js";
import { plural } from "../../../support/text.js";
import { catchDrop } from "../../making/drop.js";
import { type Journal, KEPT } from "../../making/journal.js";
import type { WitnessTask } from "../task.js";
import { assemble, type Family } from "./assemble.js";
import { nextRound } from "./balance.js";
import type { BugMaker, PlannedTry } from "./bug-maker.js";
import type { Candidate, Survey } from "./candidates.js";
import { WitnessDrop } from "./drop.js";
import type { DuplicateIndex } from "./duplicates.js";
import type { Entry } from "./journal.js";
import { hasRoomFor } from "./mix.js";
import type { Job, Setup } from "./setup.js";

/** What earlier rounds and commands have made. */
export interface Progress {
  journal: Journal<Entry>;
  /** The tasks that count towards this command. */
  tasks: WitnessTask[];
  duplicates: DuplicateIndex;
}

type Results = Map<PlannedTry, Family | WitnessDrop>;

/** Tries candidates round by round, and adds the tasks to the suite and to `progress`. Returns what falls short. */
export function fillSuite<C extends Candidate>(
  setup: Setup,
  maker: BugMaker<C>,
  job: Job,
  progress: Progress,
): Promise<string[]> {
  const { context, target, trace, options } = setup;
  const { journal, tasks } = progress;
  const status = (): string =>
    `${tasks.length} of ${options.count} tasks, from ${plural(journal.entries.length, "candidate")}`;

  return activity(context, `Injecting bugs into ${target.name}`, async (update) => {
    const deadline = performance.now() + (options.time ?? Number.POSITIVE_INFINITY) * 1000;
    const survey = maker.survey();
    for (;;) {
      update(status());
      const givenUp = bugTypesToGiveUp(journal.entries, maker.maxDropsInARow);
      const round = nextRound({
        options,
        tasks,
        candidates: new Map([...survey.candidates].filter(([bugType]) => !givenUp.includes(bugType))),
        tried: journal.entries,
        offers: (candidate, bucket) => candidate.functions.some((index) => trace.offers(index, bucket)),
      });
      if (round.length === 0) {
        const streak = `${maker.maxDropsInARow} candidates in a row`;
        const lines = givenUp.map((name) => `${target.name} gave no task of ${name} in ${streak}, so it was given up.`);
        return [...lines, ...finalShortfalls(setup, survey, tasks)];
      }
      if (performance.now() > deadline)
        return [`${countText(setup, tasks)}, because the time ran out. The same command goes on.`];

      const results: Results = new Map();
      try {
        await inParallel(round, job.jobs(), async (planned) => {
          // An agent's round can take hours, so it may end early.
          if (job.agent && performance.now() > deadline) return;
          results.set(planned, await catchDrop(WitnessDrop, assemble(setup, maker, planned)));
        });
      } catch (error) {
        // An agent's finished tries have been paid for. The rules repeat a round at no cost, and storing only whole
        // rounds keeps a suite the same however it was interrupted.
        if (job.agent) await storeRound(job, progress, round, results);
        if (error instanceof OutOfFunds) return [`${target.name} has ${status()}. ${error.message}`];
        throw error;
      }
      await storeRound(job, progress, round, results);
    }
  });
}

/** Stores the results in the round's order, which does not depend on which try finished first. */
async function storeRound(job: Job, progress: Progress, round: PlannedTry[], results: Results): Promise<void> {
  const kept: Family["tasks"] = [];
  const entries: Entry[] = [];
  for (const planned of round) {
    const result = results.get(planned);
    if (!result) continue;
    const { candidate, depths } = planned;
    const entry = { family: candidate.family, bugType: candidate.bugType.name, depths };
    const admitted = result instanceof WitnessDrop ? result : admit(progress.duplicates, result);
    if (admitted instanceof WitnessDrop) {
      entries.push({ ...entry, result: admitted.reason });
      continue;
    }
    kept.push(...admitted.tasks);
    entries.push({ ...entry, result: KEPT, witness: admitted.witness });
  }
  await job.add(kept);
  progress.tasks.push(...kept.map(({ task }) => task));
  await progress.journal.record(entries);
}

/** Two tries of one round can come upon the same bug, and then the first has it. */
function admit(duplicates: DuplicateIndex, family: Family): Family | WitnessDrop {
  if (family.tasks.some(({ task }) => duplicates.isDuplicate(task))) return new WitnessDrop("duplicate");
  for (const { task } of family.tasks) duplicates.add(task);
  return family;
}

function bugTypesToGiveUp(entries: Entry[], maxDropsInARow: number): string[] {
  const isHopeless = (tries: Entry[]): boolean =>
    tries.length >= maxDropsInARow && tries.slice(-maxDropsInARow).every(({ result }) => result !== KEPT);
  const byBugType = groupBy(entries, ({ bugType }) => bugType);
  return [...byBugType].filter(([, tries]) => isHopeless(tries)).map(([bugType]) => bugType);
}

const countText = ({ target, options }: Setup, tasks: WitnessTask[]): string =>
  `${target.name} has ${tasks.length} of ${plural(options.count, "task")}`;

/** Once there is nothing more to try, says why a bug type has no task, and why there are too few tasks. */
function finalShortfalls(setup: Setup, survey: Survey, tasks: WitnessTask[]): string[] {
  const { target, options, excluded } = setup;
  const hasTooFew = tasks.length < options.count;
  const lines: string[] = [];
  const withoutSites = [...survey.sites].filter(([, { all }]) => all === 0).map(([bugType]) => bugType);
  if (withoutSites.length > 0) lines.push(`${target.name} offers no site for ${withoutSites.join(", ")}.`);

  for (const [bugType, { all, reached }] of survey.sites) {
    if (all === 0 || tasks.some((task) => task.bugType === bugType)) continue;
    const sites = `${target.name} has ${plural(all, "site")} for ${bugType}`;
    if (reached === 0) lines.push(`${sites}, and no test reaches one.`);
    else if (!survey.candidates.has(bugType) && excluded.size === 0)
      lines.push(`${sites}, and the tests that reach them fail, are in other buckets, or need a longer --test-time.`);
    else if (hasTooFew && !hasRoomFor([bugType], [], tasks, options))
      lines.push(`${sites}. Bugs of equality are kept to a tenth of the tasks, unless --bug-type names them.`);
    else if (hasTooFew) lines.push(`${sites}, and none gave a task.`);
  }
  if (hasTooFew && tasks.length > 0) lines.push(`${countText(setup, tasks)}, because no candidate is left.`);
  return lines;
}
