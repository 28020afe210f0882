import type { AgentJobRunner } from "../../../core/agent-job.js";
import type { Yield } from "../../../core/kind.js";
import type { Target } from "../../../core/target.js";
import { witnessOf } from "../../../languages/registry.js";
import type { Rewriter } from "../../../rewriting/contract.js";
import { countBy } from "../../../support/collections.js";
import { BranchmarkError } from "../../../support/errors.js";
import { plural } from "../../../support/text.js";
import { formatDuration } from "../../../support/units.js";
import { projectOf } from "../project.js";
import { agentAuthor } from "./agent/author.js";
import { isFor } from "./agent/specs.js";
import { meetsFilters } from "./balance.js";
import { Register } from "./duplicates.js";
import { Journal } from "./journal.js";
import type { WitnessOptions } from "./options.js";
import { fill, type Job } from "./rounds.js";
import { ruleAuthor } from "./rules.js";
import { traceLimits, traceProject } from "./trace.js";
import { sourceText, type Workshop } from "./workshop.js";

const nameOf = (who: AgentJobRunner["who"] | undefined): string =>
  JSON.stringify([who?.agent, who?.model, who?.effort]);

export async function makeTasks(options: WitnessOptions, job: Job): Promise<Yield> {
  const journal = await Journal.open(job.workDir, options);
  const existing = await job.existing();
  const tasks = existing.filter(
    (task) => meetsFilters(task, options) && nameOf(task.injector) === nameOf(job.agent?.who),
  );
  const rewriter = await witnessOf(job.target).rewriter();
  const { shortfalls, possible } = lacking(job.target, rewriter, options);
  let unreadableFiles: number | undefined;
  if (possible && tasks.length < options.count) {
    const project = await projectOf(job.context, job.target);
    try {
      const shop = await openWorkshop(job, rewriter, options);
      const unread = project.unreadableFiles ?? [];
      const tooDeep = [...project.productionFiles, ...unread].filter((path) =>
        rewriter.isTooDeep(sourceText(project, path).text),
      );
      const { tooDeepText } = await import("../../../rewriting/tree/damage.js");
      shortfalls.push(...tooDeep.map((path) => tooDeepText(`${path} of ${job.target.name}`)));
      unreadableFiles =
        unread.filter((path) => !tooDeep.includes(path)).length + (job.agent ? 0 : countPartlyUnreadable(shop));
      const stock = { journal, tasks, register: new Register(existing) };
      const filled = job.agent
        ? fill(shop, agentAuthor(shop, job.agent, stock.register), job, stock)
        : fill(shop, ruleAuthor(shop), job, stock);
      shortfalls.push(...(await filled));
      if (shop.excluded.size > 0 && tasks.length < options.count)
        shortfalls.push(`Excluded tasks keep ${plural(shop.excluded.size, "function")} of ${job.target.name} out.`);
    } finally {
      await project.close();
    }
  }
  const dropped = journal.entries.filter(({ result }) => result !== "kept");
  return {
    candidates: journal.entries.length,
    kept: journal.entries.length - dropped.length,
    dropped: Object.fromEntries(Object.entries(countBy(dropped, ({ result }) => result)).sort(([, a], [, b]) => b - a)),
    shortfalls,
    ...(unreadableFiles !== undefined && { unreadableFiles }),
  };
}

/** The rules skip a function that their own parser cannot read. */
const countPartlyUnreadable = ({ project, rewriter }: Workshop): number =>
  project.productionFiles.filter((path) => rewriter.unreadable(sourceText(project, path).text) > 0).length;

/** Says which of the bug types and operators that the user named have no meaning in the target's language. */
function lacking(
  { name, language }: Target,
  rewriter: Rewriter,
  { bugType, bugTypesNamed, operators = [], specs }: WitnessOptions,
): { shortfalls: string[]; possible: boolean } {
  const has = new Set([
    ...[...rewriter.bugTypes, ...rewriter.operators].map((own) => own.name),
    ...specs.bugTypes.filter((spec) => isFor(language, spec)).map((spec) => spec.bugType),
    ...specs.operators.filter((spec) => isFor(language, spec)).map((spec) => spec.operator),
  ]);
  const missing = new Set([...(bugTypesNamed ? bugType : []), ...operators].filter((wanted) => !has.has(wanted)));
  return {
    shortfalls: [...missing].map((wanted) => `${name} is written in ${language}, which has no ${wanted}.`),
    possible: bugType.some((wanted) => has.has(wanted)) && operators.every((wanted) => has.has(wanted)),
  };
}

async function openWorkshop(
  { context, target, jobs, excludes }: Job,
  rewriter: Rewriter,
  options: WitnessOptions,
): Promise<Workshop> {
  const project = await projectOf(context, target);
  const limits = traceLimits(options);
  const trace = await traceProject(context, project, { name: target.name, limits, jobs: jobs() });
  if (!trace.files.some(({ failing, entered }) => failing.length === 0 && entered.length > 0)) {
    const failing = trace.files.filter((file) => file.failing.length > 0).length;
    throw new BranchmarkError(
      `${target.name} has no test that passes in the sandbox and runs its production code. Of its ${plural(project.testFiles.length, "test file")}, ${failing} failed and ${trace.untraced.length} did not finish in ${formatDuration(limits.cpuSeconds)}.`,
    );
  }
  const excluded = new Set<number>();
  for (const [index, { path: file, name }] of project.functions.entries())
    if (await excludes?.({ functions: [{ file, name }], families: [] })) excluded.add(index);
  return { context, target, project, trace, options, rewriter, excluded, excludes };
}
