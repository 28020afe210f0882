import { dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import type { Usage } from "../core/agent.js";
import type { AgentJobRunner } from "../core/agent-job.js";
import { activity, type Context } from "../core/context.js";
import { type Dispatch, defaultJobs } from "../core/dispatch.js";
import type { HistoryPlace } from "../core/history.js";
import type { TaskKind, Yield } from "../core/kind.js";
import type { Target } from "../core/target.js";
import { type EarlierWork, keepEarlier } from "../kinds/earlier.js";
import { kindNamed, unfitFor } from "../kinds/registry.js";
import { totalYield } from "../kinds/yield.js";
import { loadEach } from "../loading/load.js";
import { type FoundManifest, findManifest } from "../loading/manifest.js";
import { sum } from "../support/collections.js";
import { BranchmarkError, throwIfCancelled, UsageError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { withOutputFolder } from "../support/output-folder.js";
import { packageVersion } from "../support/package-files.js";
import { inParallel } from "../support/parallel.js";
import { Count, validate } from "../support/validation.js";
import { locateHistory } from "../targets/history/locate.js";
import { allExcluded, rememberExcluded } from "./parts/excluded-suites.js";
import { checkExclusion } from "./parts/exclusion.js";
import { Suite } from "./suite.js";
import { changeSuite, performUnit, type UnitJob, type UnitResult } from "./unit-job.js";
import { spendingLines, yieldLines } from "./yield-text.js";

export interface MakeRequest {
  kind: string;
  /** Catalog names, or folders that hold `target.yaml`. */
  targets: string[];
  out: string;
  /** Units of work at a time. One for each core by default. */
  jobs?: number;
  /** Suites with which no task may share a function or a bug. */
  exclude?: string[];
  /** Runs on these targets. The new tasks start from what their agents handed in. */
  after?: string[];
}

/**
 * Reads the runs of `after`, and gives what their agents did, by the target's name. The caller supplies it, since runs
 * are a higher layer.
 */
export type ReadEarlier = (
  context: Context,
  runs: string[],
  kind: string,
  targets: Target[],
) => Promise<Map<string, EarlierWork>>;

export interface MakeResult {
  suite: string;
  /** How many tasks of this kind the suite has for these targets, including those that it had before. */
  tasks: number;
  /** `earlierInputs` counts the distinct inputs that were taken from the runs of `after`. */
  targets: { name: string; tasks: number; yield?: Yield; earlierInputs?: number }[];
  /** If an agent makes the tasks: all that agents have spent on this suite, including on dropped candidates. */
  usage?: Usage;
}

/** Released suites keep the jobs of an injector in this folder, so its name cannot change. */
const AGENT_JOBS_FOLDER = "private/errands";

/** Where the agents that make a suite's tasks keep their transcripts, which hold its answers. */
export const agentJobsDir = (suite: string): string => join(suite, AGENT_JOBS_FOLDER);

/** Makes tasks, or tops up the suite. The same request goes on after an interruption. Other fields go to the kind. */
export async function makeSuite(
  context: Context,
  request: MakeRequest,
  agent?: AgentJobRunner,
  dispatch?: Dispatch,
  readEarlier?: ReadEarlier,
): Promise<MakeResult> {
  if (agent && dispatch) throw new UsageError("An injector works on this machine alone. Leave out --temporal.");
  const { kind: kindName, targets: names, out, jobs: wantedJobs, exclude = [], after = [], ...rest } = request;
  const kind = kindNamed(kindName);
  if (after.length > 0 && !kind.inputsOf)
    throw new UsageError(`--after goes on from agents' inputs, and ${kind.name} tasks take none.`);
  if (after.length > 0 && !readEarlier) throw new UsageError("--after needs a reader of runs.");
  const options = validate(
    kind.make.options,
    agent ? { ...rest, injector: agent.terms } : rest,
    (problems) => new UsageError(problems),
  );
  const jobs = validate(Count, wantedJobs ?? defaultJobs(dispatch), (problem) => new UsageError(`jobs: ${problem}`));
  // Loading a target can take minutes, so a missing suite or history, or a wrong language, is refused first.
  for (const dir of exclude) await Suite.open(dir);
  const manifests = await findFit(kind, names);
  const histories = await locateAll(context, kind.make.readsHistory?.(options) ? manifests : []);
  const loaded = await loadAll(context, manifests);
  const targets = loaded.map(({ target }) => target);
  const historyOf = new Map(loaded.map(({ target, manifestName }) => [target, histories.get(manifestName)]));
  const stages = kind.make.plan(options, targets);
  const earlier = after.length > 0 ? await readEarlier?.(context, after, kind.name, targets) : undefined;

  return withOutputFolder(out, "suite", async () => {
    const opened = await Suite.openOrCreate(out);
    const excluded = await allExcluded(out, exclude);
    const hasExclusions = excluded.length > 0;
    if (hasExclusions) {
      await checkExclusion(context, excluded, targets, opened);
      await rememberExcluded(out, excluded);
    }
    for (const target of targets) await changeSuite(context, out, (suite) => suite.addTarget(target));

    const limit = pLimit(jobs);
    let unfinished = targets.length;
    // The targets that are still being made share the cores.
    const jobsPerTarget = (): number => Math.ceil(jobs / unfinished);
    const perform = async (job: UnitJob): Promise<UnitResult> => {
      throwIfCancelled(context.signal);
      if (!dispatch) return performUnit(context, job, jobsPerTarget, agent);
      const id = `${digestOf(job).slice(0, 12)}/${job.kind}/${job.target}/${job.place.join("-")}`;
      // A worker answers with what its own `performUnit` returned.
      return (await dispatch.send(id, job, context.signal)) as UnitResult;
    };
    const yields = new Map<Target, Yield>();
    const earlierInputs = new Map<Target, number>();
    await inParallel(targets, jobs, async (target) => {
      const work = earlier?.get(target.name);
      if (work) {
        const keep = (): Promise<number> => keepEarlier(opened.workDir(target.name, kind.name), work);
        earlierInputs.set(target, await activity(context, `Reading agents' inputs to ${target.name}`, keep));
      }
      const jobFields = {
        branchmark: packageVersion(),
        suite: resolve(out),
        kind: kind.name,
        target: target.name,
        ...(work && { after: work.digest }),
        ...(historyOf.get(target) && { history: historyOf.get(target) }),
        ...(hasExclusions && { exclude: excluded }),
      };
      const unitYields: Yield[] = [];
      for (const [stage, units] of stages.entries()) {
        const results = await inParallel([...units.entries()], jobs, ([index, unit]) =>
          limit(perform, { type: "unit", ...jobFields, place: [stage, index], unit }),
        );
        unitYields.push(...results.flatMap((result) => result.yield ?? []));
      }
      if (unitYields.length > 0) yields.set(target, totalYield(unitYields));
      unfinished--;
    });

    const suite = await Suite.open(out);
    const counts: MakeResult["targets"] = [];
    for (const target of targets) {
      const made = await suite.tasks((task) => task.kind === kind.name && task.target === target.name);
      counts.push({
        name: target.name,
        tasks: made.length,
        ...(yields.has(target) && { yield: yields.get(target) }),
        ...(earlierInputs.has(target) && { earlierInputs: earlierInputs.get(target) }),
      });
    }
    const tasks = sum(counts.map((count) => count.tasks));
    const usage = await agent?.spent();
    if (tasks === 0) {
      const summary = `No ${kind.name} task could be made from ${targets.map(({ name }) => name).join(", ")}.`;
      throw new BranchmarkError([summary, ...counts.flatMap(yieldLines), ...spendingLines(usage)].join("\n"));
    }
    return { suite: out, tasks, targets: counts, ...(usage && { usage }) };
  });
}

async function findFit(kind: TaskKind, names: string[]): Promise<FoundManifest[]> {
  if (names.length === 0) throw new UsageError("Name at least one target.");
  const found = await inParallel(names, 1, findManifest);
  for (const { manifest } of found) {
    const problem = unfitFor(kind, manifest);
    if (problem) throw new UsageError(`${kind.name} tasks cannot be made from ${manifest.name}, which ${problem}.`);
  }
  return found;
}

async function locateAll(context: Context, manifests: FoundManifest[]): Promise<Map<string, HistoryPlace>> {
  const places = new Map<string, HistoryPlace>();
  for (const { path, manifest } of manifests)
    places.set(manifest.name, await locateHistory(context, manifest, resolve(dirname(path))));
  return places;
}

interface Loaded {
  target: Target;
  /** A manifest with several harnesses gives each target a name of its own. */
  manifestName: string;
}

async function loadAll(context: Context, manifests: FoundManifest[]): Promise<Loaded[]> {
  const byName = new Map<string, Loaded>();
  for (const found of manifests) {
    for (const target of await loadEach(context, found)) {
      const sameName = byName.get(target.name)?.target;
      if (sameName && sameName.digest !== target.digest)
        throw new UsageError(`Two of the targets are named ${target.name}.`);
      byName.set(target.name, { target, manifestName: found.manifest.name });
    }
  }
  return [...byName.values()];
}
