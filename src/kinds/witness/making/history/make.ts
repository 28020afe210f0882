// Goes back through a project's commits, and makes a task of each fix that comes out cleanly.

import { activity } from "../../../../core/context.js";
import { plural } from "../../../../support/text.js";
import { pastCommits } from "../../../making/history/commits.js";
import type { Code } from "../../../making/history/undo.js";
import type { Journal, NamedEntry } from "../../../making/journal.js";
import { readClean } from "../../materials.js";
import type { WitnessTask } from "../../task.js";
import { TRIES_PER_ROUND } from "../balance.js";
import type { Job, Setup } from "../setup.js";
import { isOfTests } from "./giveaways.js";
import { FixRounds } from "./rounds.js";

/** Adds tasks to the suite and to `tasks`, which has those that count towards this command. Returns what falls short. */
export function takeFixesOut(
  setup: Setup,
  job: Job,
  journal: Journal<NamedEntry>,
  tasks: WitnessTask[],
): Promise<string[]> {
  const { context, target, project, options } = setup;
  return activity(context, `Taking fixes out of ${target.name}`, async (update) => {
    const deadline = performance.now() + (options.time ?? Number.POSITIVE_INFINITY) * 1000;
    const productionFiles = new Set(project.productionFiles);
    const code: Code = { isProduction: (path) => productionFiles.has(path), read: (path) => readClean(project, path) };
    const { history, commits, shortfalls } = await pastCommits(job, {
      since: options.since,
      description: "changed both production code and tests",
      couldBeFix: ({ changes }) =>
        changes.some(({ path }) => code.isProduction(path)) && changes.some(({ path }) => isOfTests(project, path)),
    });
    const made = new Set(tasks.map(({ fix }) => fix?.commit));
    const queue = commits.filter(({ hash }) => journal.resultOf(hash) === undefined && !made.has(hash));
    const rounds = await FixRounds.open(setup, job, { history, code, journal });

    while (tasks.length < options.count) {
      const count = `${tasks.length} of ${plural(options.count, "task")}`;
      update(`${count}, from ${plural(journal.entries.length, "candidate")}`);
      if (queue.length === 0) return shortfalls(tasks.length).map((clause) => `${target.name}: ${clause}.`);
      if (performance.now() > deadline)
        return [`${target.name} has ${count}, because the time ran out. The same command goes on.`];
      tasks.push(...(await rounds.next(queue, Math.min(TRIES_PER_ROUND, options.count - tasks.length))));
    }
    return [];
  });
}
