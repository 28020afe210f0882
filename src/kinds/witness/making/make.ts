import type { AgentJobRunner } from "../../../core/agent-job.js";
import type { Yield } from "../../../core/kind.js";
import type { Target } from "../../../core/target.js";
import { witnessOf } from "../../../languages/registry.js";
import type { Rewriter } from "../../../rewriting/contract.js";
import { plural } from "../../../support/text.js";
import { projectOf } from "../project.js";
import type { WitnessTask } from "../task.js";
import { agentBugMaker } from "./agent/bug-maker.js";
import { isFor } from "./agent/specs.js";
import { meetsFilters } from "./balance.js";
import { DuplicateIndex } from "./duplicates.js";
import { takeFixesOut } from "./history/make.js";
import { openHistoryJournal, openJournal } from "./journal.js";
import type { WitnessOptions, WitnessUnit } from "./options.js";
import { summaryOf } from "./own-tests.js";
import { fillSuite, type Progress } from "./rounds.js";
import { ruleBugMaker } from "./rules.js";
import { type Job, prepareSetup, type Setup } from "./setup.js";
import { readSource } from "./source.js";

/** Equal for two tasks that the same agent made, or that rules made. */
const injectorKey = (who: AgentJobRunner["who"] | undefined): string =>
  JSON.stringify([who?.agent, who?.model, who?.effort]);

/** Makes one target's tasks until the suite has those that were asked for, or no candidate is left. */
export async function makeTasks({ origin, ...options }: WitnessUnit, job: Job): Promise<Yield> {
  const existing = await job.existing();
  const isOwn = (task: WitnessTask): boolean =>
    task.fix !== undefined || injectorKey(task.injector) === injectorKey(job.agent?.who);
  const tasks = existing.filter((task) => meetsFilters(task, options) && isOwn(task));
  return origin === "history" ? makeFromHistory(options, job, tasks) : makeInjected(options, job, tasks, existing);
}

async function makeFromHistory(options: WitnessOptions, job: Job, tasks: WitnessTask[]): Promise<Yield> {
  const journal = await openHistoryJournal(job.workDir, options);
  if (tasks.length >= options.count) return journal.yield();
  const project = await projectOf(job.context, job.target);
  try {
    const setup = await prepareSetup(job, project, await witnessOf(job.target).rewriter(), options);
    const shortfalls = await takeFixesOut(setup, job, journal, tasks);
    return { ...journal.yield(shortfalls), tests: summaryOf(setup.trace) };
  } finally {
    await project.close();
  }
}

async function makeInjected(
  options: WitnessOptions,
  job: Job,
  tasks: WitnessTask[],
  existing: WitnessTask[],
): Promise<Yield> {
  const journal = await openJournal(job.workDir, options);
  const rewriter = await witnessOf(job.target).rewriter();
  const { shortfalls, isPossible } = checkLanguage(job.target, rewriter, options);
  if (!isPossible || tasks.length >= options.count) return journal.yield(shortfalls);

  const project = await projectOf(job.context, job.target);
  try {
    const setup = await prepareSetup(job, project, rewriter, options);
    const { tooDeep, unreadablePaths } = skippedFiles(setup, job);
    const { tooDeepText } = await import("../../../rewriting/tree/damage.js");
    shortfalls.push(...tooDeep.map((path) => tooDeepText(`${path} of ${job.target.name}`)));
    shortfalls.push(...(await injectBugs(setup, job, { journal, tasks, duplicates: new DuplicateIndex(existing) })));
    if (setup.excluded.size > 0 && tasks.length < options.count)
      shortfalls.push(`Excluded tasks keep ${plural(setup.excluded.size, "function")} of ${job.target.name} out.`);
    const tests = summaryOf(setup.trace);
    return { ...journal.yield(shortfalls), tests, unreadableFiles: unreadablePaths.length, unreadablePaths };
  } finally {
    await project.close();
  }
}

function injectBugs(setup: Setup, job: Job, progress: Progress): Promise<string[]> {
  if (!job.agent) return fillSuite(setup, ruleBugMaker(setup), job, progress);
  return fillSuite(setup, agentBugMaker(setup, job.agent, progress.duplicates), job, progress);
}

/** The files that offer no candidate, in whole or in part. */
function skippedFiles({ project, rewriter }: Setup, job: Job): { tooDeep: string[]; unreadablePaths: string[] } {
  const viewOf = (path: string): string => readSource(project, path).view;
  const unreadable = project.unreadableFiles ?? [];
  const tooDeep = [...project.productionFiles, ...unreadable].filter((path) => rewriter.isTooDeep(viewOf(path)));
  const whollySkipped = unreadable.filter((path) => !tooDeep.includes(path));
  // The rules also skip a function that their own parser cannot read. An agent needs no parser.
  const partlySkipped = job.agent
    ? []
    : project.productionFiles.filter((path) => rewriter.unreadable(viewOf(path)) > 0);
  return { tooDeep, unreadablePaths: [...whollySkipped, ...partlySkipped] };
}

/** Says which of the bug types and operators that the user named have no meaning in the target's language. */
function checkLanguage(
  { name, language }: Target,
  rewriter: Rewriter,
  { bugType, bugTypesNamed, operators = [], specs }: WitnessOptions,
): { shortfalls: string[]; isPossible: boolean } {
  const available = new Set([
    ...[...rewriter.bugTypes, ...rewriter.operators].map((builtIn) => builtIn.name),
    ...specs.bugTypes.filter((spec) => isFor(language, spec)).map((spec) => spec.bugType),
    ...specs.operators.filter((spec) => isFor(language, spec)).map((spec) => spec.operator),
  ]);
  const isAvailable = (wanted: string): boolean => available.has(wanted);
  const named = new Set(bugTypesNamed ? [...bugType, ...operators] : operators);
  const missing = [...named].filter((wanted) => !isAvailable(wanted));
  return {
    shortfalls: missing.map((wanted) => `${name} is written in ${language}, which has no ${wanted}.`),
    isPossible: bugType.some(isAvailable) && operators.every(isAvailable),
  };
}
