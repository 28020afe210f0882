import { isBaseline } from "../agents/baselines/names.js";
import type { MadeAgent } from "../agents/recipe.js";
import type { Agent, Budget } from "../core/agent.js";
import type { Mode, TaskKind } from "../core/kind.js";
import type { Task } from "../core/task.js";
import { type Contestant, contestantKey, contestantName } from "../core/trial.js";
import { kindNamed } from "../kinds/registry.js";
import type { Suite } from "../suites/suite.js";
import { distinctBy, groupBy, sum } from "../support/collections.js";
import { BranchmarkError, choose, UsageError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { inParallel } from "../support/parallel.js";
import type { Lineup, ResolvedRequest } from "./request.js";
import { CONCURRENT_READS, trialId } from "./store.js";

export interface TrialPlan {
  id: string;
  kind: TaskKind;
  agent: MadeAgent;
  contestant: Contestant;
  budget: Budget;
  sample: number;
}

export type PlannedTrial = TrialPlan & { task: Task };

const MAX_TRIALS = 2_000_000;

/** What a lineup asks of every task of one kind. */
type Entry = Pick<TrialPlan, "kind" | "agent" | "contestant" | "budget">;

/** What one lineup asks for: each entry on each task of its kind, `samples` times. */
interface LineupPlan {
  tasks: Set<Task>;
  samples: number;
  entries: Entry[];
}

/**
 * Lists the trials that a request asks for. They go sample by sample, then task by task, so that a run which is stopped
 * early compares its agents on the same tasks.
 */
export async function planTrials(suite: Suite, { lineups, runDollars }: ResolvedRequest): Promise<PlannedTrial[]> {
  const tasks = await candidateTasks(suite, lineups);
  const parts = lineups.map((lineup) => planLineup(suite, lineup, tasks));
  const allEntries = parts.flatMap(({ entries }) => entries);
  checkEntries(allEntries, runDollars);
  const mostTrials = sum(parts.map((part) => part.tasks.size * part.samples * part.entries.length));
  if (mostTrials > MAX_TRIALS)
    throw new UsageError(`A run can plan up to ${MAX_TRIALS.toLocaleString("en-US")} trials.`);

  const plans = new Map<string, PlannedTrial>();
  const lastSample = Math.max(...parts.map(({ samples }) => samples));
  for (let sample = 1; sample <= lastSample; sample++) {
    for (const task of tasks) {
      const due = parts.filter((part) => sample <= part.samples && part.tasks.has(task));
      for (const entry of due.flatMap(({ entries }) => entries)) {
        if (entry.kind.name !== task.kind) continue;
        const id = trialId(task.id, entry.contestant, sample);
        plans.set(id, { ...entry, id, task, sample });
      }
    }
  }
  return [...plans.values()];
}

/** The named tasks are always read, so that an unknown id is refused. The others are read only if a lineup needs them. */
async function candidateTasks(suite: Suite, lineups: Lineup[]): Promise<Task[]> {
  const namedIds = [...new Set(lineups.flatMap(({ tasks }) => tasks))];
  const named = await inParallel(namedIds, CONCURRENT_READS, (id) => suite.task(id));
  const needsAll = lineups.some((lineup) => lineup.tasks.length === 0);
  const tasks = needsAll ? await suite.tasks() : named;
  if (tasks.length === 0)
    throw new BranchmarkError(`The suite ${suite.dir} has no tasks. If its \`make\` was interrupted, run that again.`);
  return tasks;
}

function planLineup(suite: Suite, lineup: Lineup, candidates: Task[]): LineupPlan {
  const named = new Set(lineup.tasks);
  const ofTargets = new Set(suite.idsOf(lineup.targets));
  const tasks = candidates.filter(({ id }) => (named.size === 0 || named.has(id)) && ofTargets.has(id));
  if (tasks.length === 0) throw new UsageError(`None of the tasks is of ${lineup.targets.join(" or ")}.`);
  const kindNames = new Set(tasks.map(({ kind }) => kind));
  const entries = entriesOf(suite, lineup, [...kindNames].map(kindNamed));
  return { tasks: new Set(tasks), samples: lineup.samples, entries };
}

/** A mode applies to the kinds that have it. A kind that has none of those named is left out. */
function entriesOf(suite: Suite, lineup: Lineup, kinds: TaskKind[]): Entry[] {
  const allModes = kinds.flatMap(({ modes }) => modes);
  const offered = distinctBy(allModes, ({ name }) => name);
  const kindNames = kinds.map(({ name }) => name).join(" or ");
  // `choose` refuses a mode that none of the kinds has.
  for (const name of lineup.modes) choose(`${kindNames} mode`, name, offered);

  const entries: Entry[] = [];
  for (const kind of kinds) {
    const named = lineup.modes.flatMap((name) => kind.modes.filter((mode) => mode.name === name));
    const modes = lineup.modes.length > 0 ? named : [kind.modes[0]];
    for (const mode of modes) {
      for (const agent of lineup.agents) entries.push(entryOf(kind, mode, agent, budgetOf(suite, kind, agent, lineup)));
    }
  }
  return entries;
}

function entryOf(kind: TaskKind, mode: Mode, agent: Agent, budget: Budget): Entry {
  const { name, model = null, effort = null } = agent;
  if (mode.toolless && agent.needsTools)
    throw new UsageError(`${name} works with tools, and the mode ${mode.name} has none. Use builtin for that mode.`);
  return { kind, agent, budget, contestant: { agent: name, model, effort, kind: kind.name, mode: mode.name } };
}

function budgetOf(suite: Suite, { name, attempts: allowed }: TaskKind, agent: Agent, lineup: Lineup): Budget {
  const budget = suite.budgetOf(name);
  const { time: seconds = budget.seconds, turns = budget.turns, queries = budget.queries } = lineup;
  const spendsTokens = !isBaseline({ agent: agent.name, model: agent.model ?? null });
  const defaultTokens = spendsTokens ? budget.tokens : undefined;
  const { attempts = allowed, tokens = defaultTokens, dollars } = lineup;
  return {
    seconds,
    turns,
    queries,
    ...(attempts < allowed && { attempts }),
    ...(tokens && { tokens }),
    ...(dollars && { dollars }),
  };
}

function checkEntries(entries: Entry[], runDollars: number | undefined): void {
  for (const same of groupBy(entries, ({ contestant }) => contestantKey(contestant)).values()) {
    const [{ contestant, agent, budget }] = same;
    const variants = new Set(same.map((entry) => digestOf([entry.budget, entry.agent.settings])));
    if (variants.size > 1)
      throw new UsageError(
        `${contestantName(contestant)} (${contestant.mode}) is named twice, with different limits or settings. ` +
          "Give each a run of its own.",
      );
    if ((budget.dollars ?? runDollars) && agent.model && !agent.tariff)
      throw new UsageError(
        `The price of ${agent.model} is unknown, so a limit in dollars cannot be kept. Give it with --price.`,
      );
  }
}
