import { resolve } from "node:path";
import { Recipe } from "../agents/recipe.js";
import type { Usage } from "../core/agent.js";
import type { Dispatch } from "../core/dispatch.js";
import { contestantName, type Trial } from "../core/trial.js";
import { BranchmarkError, UsageError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { absoluteSuite } from "../support/starters.js";
import { settingsOf } from "./contestants.js";
import type { PlannedTrial } from "./plan.js";
import type { ResolvedRequest } from "./request.js";
import { trialFile, trialFormat } from "./store.js";
import type { TrialControl } from "./trial.js";
import type { TrialJob } from "./trial-job.js";

export type Perform = (plan: PlannedTrial, control: Required<TrialControl>) => Promise<Trial>;

/** A worker makes each agent from its recipe, so an agent without one is refused. */
export function checkAgentsHaveRecipes(plans: PlannedTrial[]): void {
  const local = plans.find(({ agent }) => !agent.recipe);
  if (local)
    throw new UsageError(
      `The agent ${contestantName(local.contestant)} is an object of this process, and cannot go to a worker. ` +
        "Make it a `command`.",
    );
}

/** Runs a trial on a worker. Its usage is reported only when it ends. */
export function onWorkers(
  dispatch: Dispatch,
  { suite, out }: ResolvedRequest,
  earlierTries: Map<string, Usage>,
): Perform {
  return async (plan, { signal, onEvent }) => {
    const { id, task, sample, contestant, agent, kind, budget } = plan;
    const job: TrialJob = {
      suite: absoluteSuite(suite),
      type: "trial",
      run: resolve(out),
      task: task.id,
      sample,
      contestant,
      budget,
      recipe: Recipe.parse(agent.recipe),
      settings: settingsOf(agent, kind),
    };
    await dispatch.send(`${digestOf(job.run).slice(0, 12)}/${id}`, job, signal);
    const trial = await trialFormat.readIfPresent(trialFile(out, id));
    if (!trial) throw new BranchmarkError(`A worker finished ${id}, and it is not in ${out}. Is that folder shared?`);
    onEvent({ type: "usage", usage: usageSince(trial.usage, earlierTries.get(id)) });
    return trial;
  };
}

function usageSince(total: Usage, earlier: Usage | undefined): Usage {
  const more = (field: keyof Usage): number => (total[field] ?? 0) - (earlier?.[field] ?? 0);
  return {
    inputTokens: more("inputTokens"),
    cacheReadTokens: more("cacheReadTokens"),
    cacheWriteTokens: more("cacheWriteTokens"),
    outputTokens: more("outputTokens"),
    dollars: total.dollars === null ? null : more("dollars"),
  };
}
