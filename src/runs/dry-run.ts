import type { Budget } from "../core/agent.js";
import type { Context } from "../core/context.js";
import type { Contestant } from "../core/trial.js";
import { Suite } from "../suites/suite.js";
import { sum } from "../support/collections.js";
import { readAgenda } from "./agenda.js";
import { type PlannedTrial, planTrials } from "./plan.js";
import { type RunRequest, resolveRequest } from "./request.js";

export interface DryRun {
  run: string;
  /** Those that the request would run. `mostDollars` is null where nothing bounds the cost, or the price is unknown. */
  trials: (Contestant & { id: string; task: string; sample: number; budget: Budget; mostDollars: number | null })[];
  /** Those that an earlier command has finished. */
  reused: number;
  /** For all of them, within what the run's own limit leaves. */
  mostDollars: number | null;
}

const orNull = (dollars: number): number | null => (Number.isFinite(dollars) ? dollars : null);

/** Checks a request as `run` does. It installs, calls and writes nothing. */
export async function dryRun(context: Context, request: RunRequest, forWorkers = false): Promise<DryRun> {
  const resolved = await resolveRequest(context, request, forWorkers);
  const suite = await Suite.open(resolved.suite);
  const { pending, reused, spend } = await readAgenda(suite, await planTrials(suite, resolved), resolved);
  const { runDollars = Number.POSITIVE_INFINITY } = resolved;
  const dearest = pending.reduce((most, plan) => Math.max(most, (forWorkers ? mostDollars : costOfCall)(plan)), 0);
  const left = runDollars - spend.dollars;
  // The calls that are under way when the limit is met are still paid for. Workers report whole trials.
  const withinLimit = left > 0 ? left + Math.min(resolved.jobs, pending.length) * dearest : 0;
  return {
    run: resolved.out,
    trials: pending.map((plan) => {
      const { id, contestant, task, sample, budget } = plan;
      return { id, ...contestant, task: task.id, sample, budget, mostDollars: orNull(mostDollars(plan)) };
    }),
    reused: reused.length,
    mostDollars: orNull(Math.min(sum(pending.map(mostDollars)), withinLimit)),
  };
}

const costOfCall = ({ agent }: PlannedTrial): number =>
  agent.model === undefined ? 0 : (agent.tariff?.call ?? Number.POSITIVE_INFINITY);

/** A limit on tokens or dollars is met in the middle of a call, so each allows for one more. */
function mostDollars(plan: PlannedTrial): number {
  const { agent, kind, budget, contestant } = plan;
  const { attempts = kind.attempts, tokens, dollars = Number.POSITIVE_INFINITY } = budget;
  const call = costOfCall(plan);
  const forTokens = tokens && agent.tariff ? tokens * agent.tariff.token : Number.POSITIVE_INFINITY;
  const { toolless } = kind.modes.find(({ name }) => name === contestant.mode) ?? {};
  return Math.min(attempts * (toolless ? 1 : budget.turns) * call, dollars + call, forTokens + call);
}
