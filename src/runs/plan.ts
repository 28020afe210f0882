import { isBaseline } from "../agents/baselines/names.js";
import type { MadeAgent } from "../agents/recipe.js";
import type { Agent, Budget } from "../core/agent.js";
import type { Mode, TaskKind } from "../core/kind.js";
import type { Task } from "../core/task.js";
import { type Contestant, contestantKey, contestantName } from "../core/trial.js";
import { kindNamed } from "../kinds/registry.js";
import type { Suite } from "../suites/suite.js";
import { groupBy, sum } from "../support/collections.js";
import { BranchmarkError, choose, UsageError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { inParallel } from "../support/parallel.js";
import type { Lineup, Resolved } from "./request.js";
import { trialId } from "./store.js";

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

/** Sample by sample, then task by task, so that a run stopped early compares its agents on the same tasks. */
export async function planTrials(suite: Suite, { lineups, runDollars }: Resolved): Promise<PlannedTrial[]> {
  const named = [...new Set(lineups.flatMap(({ tasks }) => tasks))];
  const namedTasks = await inParallel(named, 16, (id) => suite.task(id));
  const tasks = lineups.every((lineup) => lineup.tasks.length > 0) ? namedTasks : await suite.tasks();
  if (tasks.length === 0)
    throw new BranchmarkError(`The suite ${suite.dir} has no tasks. If its \`make\` was interrupted, run that again.`);

  const parts = lineups.map((lineup) => {
    const ids = new Set(lineup.tasks);
    const ofTargets = new Set(suite.idsOf(lineup.targets));
    const own = new Set(tasks.filter(({ id }) => (ids.size === 0 || ids.has(id)) && ofTargets.has(id)));
    if (own.size === 0) throw new UsageError(`None of the tasks is of ${lineup.targets.join(" or ")}.`);
    const kinds = [...new Set([...own].map(({ kind }) => kind))].map(kindNamed);
    return { own, samples: lineup.samples, entries: entriesOf(suite, lineup, kinds) };
  });
  checkEntries(
    parts.flatMap(({ entries }) => entries),
    runDollars,
  );
  if (sum(parts.map(({ own, samples, entries }) => own.size * samples * entries.length)) > MAX_TRIALS)
    throw new UsageError(`A run can plan up to ${MAX_TRIALS.toLocaleString("en-US")} trials.`);

  const plans = new Map<string, PlannedTrial>();
  for (let sample = 1; parts.some(({ samples }) => sample <= samples); sample++) {
    for (const task of tasks) {
      const due = parts.filter(({ own, samples }) => sample <= samples && own.has(task));
      for (const entry of due.flatMap(({ entries }) => entries).filter(({ kind }) => kind.name === task.kind)) {
        const id = trialId(task.id, entry.contestant, sample);
        plans.set(id, { ...entry, id, task, sample });
      }
    }
  }
  return [...plans.values()];
}

/** A mode applies to the kinds that have it. A kind that has none of those named is left out. */
function entriesOf(suite: Suite, lineup: Lineup, kinds: TaskKind[]): Entry[] {
  const offered = [...new Map(kinds.flatMap(({ modes }) => modes).map((mode) => [mode.name, mode])).values()];
  for (const name of lineup.modes) choose(`${kinds.map(({ name }) => name).join(" or ")} mode`, name, offered);
  return kinds.flatMap((kind) => {
    const asked = lineup.modes.flatMap((name) => kind.modes.filter((mode) => mode.name === name));
    return (lineup.modes.length > 0 ? asked : [kind.modes[0]]).flatMap((mode) =>
      lineup.agents.map((agent) => entryOf(kind, mode, agent, budgetOf(suite, kind, agent, lineup))),
    );
  });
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
  const { attempts = allowed, tokens = spendsTokens ? budget.tokens : undefined, dollars } = lineup;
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
    if (new Set(same.map((entry) => digestOf([entry.budget, entry.agent.settings]))).size > 1)
      throw new UsageError(
        `${contestantName(contestant)} (${contestant.mode}) is named twice, with different limits or settings. Give each a run of its own.`,
      );
    if ((budget.dollars ?? runDollars) && agent.model && !agent.tariff)
      throw new UsageError(
        `The price of ${agent.model} is unknown, so a limit in dollars cannot be kept. Give it with --price.`,
      );
  }
}
