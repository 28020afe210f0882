import type { Budget } from "../core/agent.js";
import type { Context } from "../core/context.js";
import type { Contestant } from "../core/trial.js";
import { Suite } from "../suites/suite.js";
import { sum } from "../support/collections.js";
import { type PlannedTrial, planTrials } from "./plan.js";
import { readRemainingWork } from "./remaining-work.js";
import { type RunRequest, resolveRequest } from "./request.js";

export interface DryRun {
  run: string;
  /** The trials that the request would run. `mostDollars` is null where nothing bounds the cost, or the price is unknown. */
  trials: (Contestant & { id: string; task: string; sample: number; budget: Budget; mostDollars: number | null })[];
  /** How many trials an earlier command has finished. */
  reused: number;
  /** The most that all the trials can cost, within what the run's own limit leaves. */
  mostDollars: number | null;
}

const orNull = (dollars: number): number | null => (Number.isFinite(dollars) ? dollars : null);

/** Checks a request as `run` does. It installs, calls and writes nothing, and needs no key. */
export async function dryRun(context: Context, request: RunRequest, forWorkers = false): Promise<DryRun> {
  const resolved = await resolveRequest(context, request, { forWorkers, keyless: true });
  const suite = await Suite.open(resolved.suite);
  const plans = await planTrials(suite, resolved);
  const { pending, reused, spend } = await readRemainingWork(suite, plans, resolved);
  const { runDollars = Number.POSITIVE_INFINITY } = resolved;
  // The calls that are under way when the limit is met are still paid for. Workers report only whole trials.
  const overshootOf = forWorkers ? mostDollars : costOfCall;
  const largestOvershoot = pending.reduce((most, plan) => Math.max(most, overshootOf(plan)), 0);
  const concurrent = Math.min(resolved.jobs, pending.length);
  const left = runDollars - spend.dollars;
  const withinLimit = left > 0 ? left + concurrent * largestOvershoot : 0;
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

function costOfCall({ agent }: PlannedTrial): number {
  if (agent.model === undefined) return 0;
  return agent.tariff?.call ?? Number.POSITIVE_INFINITY;
}

/** A limit on tokens or dollars is met in the middle of a call, so each allows for one more. */
function mostDollars(plan: PlannedTrial): number {
  const { agent, kind, budget, contestant } = plan;
  const { attempts = kind.attempts, tokens, dollars = Number.POSITIVE_INFINITY } = budget;
  const call = costOfCall(plan);
  const forTokens = tokens && agent.tariff ? tokens * agent.tariff.token : Number.POSITIVE_INFINITY;
  const mode = kind.modes.find(({ name }) => name === contestant.mode);
  const turns = mode?.toolless ? 1 : budget.turns;
  return Math.min(attempts * turns * call, dollars + call, forTokens + call);
}
