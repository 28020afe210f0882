import type { ToolDefinition } from "../../core/agent.js";
import type { Trial } from "../../core/trial.js";
import { totalUsage } from "../../core/usage.js";
import type { ContestantRecord } from "../../runs/store.js";
import { wellFormed } from "../json-lines.js";
import { asFunction } from "../tools.js";
import type { StoredAttempt } from "../trials/attempts.js";
import { Steps } from "./steps.js";

export interface Subject {
  trial: Trial;
  contestant: ContestantRecord | undefined;
  /** The version of Branchmark that made the run. */
  branchmark: string;
  /** Undefined where they are not known. */
  tools: ToolDefinition[] | undefined;
}

/** One attempt as the text of an ATIF file. */
export function trajectory({ attempt, events, name, abandoned }: StoredAttempt, subject: Subject): string {
  const { trial, contestant, branchmark, tools } = subject;
  const { id, task, target, kind, mode, sample } = trial;
  const steps = Steps.of(events, trial);
  const usage = totalUsage(events.flatMap((event) => (event.type === "usage" ? [event.usage] : [])));
  const ending = trial.status === "graded" ? trial.attempts[attempt - 1] : { error: trial.error };
  const status = abandoned ? { status: "abandoned" } : { status: trial.status, ...ending };
  const document = {
    schema_version: "ATIF-v1.8",
    session_id: id,
    trajectory_id: `${id}/${name}`,
    agent: {
      name: trial.agent,
      version: contestant?.settings.version ?? branchmark,
      model_name: trial.model ?? undefined,
      tool_definitions: tools?.map(asFunction),
      extra: contestant && { budget: contestant.budget, settings: contestant.settings },
    },
    steps,
    final_metrics: {
      total_prompt_tokens: usage.inputTokens,
      total_completion_tokens: usage.outputTokens,
      total_cached_tokens: usage.cacheReadTokens,
      total_cost_usd: usage.dollars ?? undefined,
      total_steps: steps.length,
    },
    extra: { branchmark, task, target, kind, mode, sample, attempt, ...status },
  };
  return `${wellFormed(JSON.stringify(document, null, 2))}\n`;
}
