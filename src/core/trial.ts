import { z } from "zod";
import { sum } from "../support/collections.js";
import { StopReason, Usage } from "./agent.js";
import { Grade } from "./task.js";

/** Who is measured, and on what terms: one row of a leaderboard. */
export const Contestant = z.object({
  agent: z.string(),
  model: z.string().nullable(),
  kind: z.string(),
  mode: z.string(),
});
export type Contestant = z.infer<typeof Contestant>;

export const Attempt = z.object({
  stop: StopReason,
  seconds: z.number(),
  /** Why something that the agent left is not in the stored submission. */
  refused: z.string().optional(),
  grade: Grade,
});
export type Attempt = z.infer<typeof Attempt>;

const TrialFields = Contestant.extend({
  id: z.string(),
  task: z.string(),
  target: z.string(),
  sample: z.int(),
  finishedAt: z.string(),
  /** These three include tries that were interrupted or ended in an error. */
  usage: Usage,
  toolCalls: z.int(),
  queries: z.int(),
});

export const Trial = z.discriminatedUnion("status", [
  TrialFields.extend({ status: z.literal("graded"), attempts: z.array(Attempt).min(1), grade: Grade }),
  TrialFields.extend({ status: z.literal("error"), error: z.string() }),
]);
export type Trial = z.infer<typeof Trial>;

export function contestantKey({ agent, model, kind, mode }: Contestant): string {
  return JSON.stringify([agent, model, kind, mode]);
}

export function totalUsage(parts: Usage[]): Usage {
  const total = (field: keyof Usage): number => sum(parts.map((part) => part[field] ?? 0));
  return {
    inputTokens: total("inputTokens"),
    cacheReadTokens: total("cacheReadTokens"),
    cacheWriteTokens: total("cacheWriteTokens"),
    outputTokens: total("outputTokens"),
    dollars: parts.some((part) => part.dollars === null) ? null : total("dollars"),
  };
}
