import { z } from "zod";
import { StopReason, Usage } from "./agent.js";
import { Step } from "./curve.js";
import { Grade } from "./task.js";

/** An agent with its model, in one mode of one kind of task. It is one row of a leaderboard. */
export const Contestant = z.object({
  agent: z.string(),
  model: z.string().nullable(),
  /** The reasoning effort that was asked of the model. */
  effort: z.string().nullable(),
  kind: z.string(),
  mode: z.string(),
});
export type Contestant = z.infer<typeof Contestant>;

export const Attempt = z.object({
  stop: StopReason,
  seconds: z.number(),
  /** Why something that the agent left is not in the stored submission. */
  refused: z.string().optional(),
  /** How many files were handed in, and their digest. A trial of version 1 has neither. */
  submission: z.object({ files: z.int(), digest: z.string() }).optional(),
  /** The digest of its snapshots. An attempt that called no model has none, nor has a trial of version 1. */
  history: z.string().optional(),
  grade: Grade,
  /** The snapshots' scores, against what this attempt alone had spent. The last step is the attempt's end. */
  curve: z.array(Step).min(1).optional(),
});
export type Attempt = z.infer<typeof Attempt>;

/** The grades that a trial had until a regrade gave others. */
const Replaced = z.object({
  at: z.string(),
  grade: Grade,
  attempts: z.array(Grade),
  curves: z.array(z.array(Step).nullable()).optional(),
});

/** A defect that an agent came upon. It is reported, and never scored. */
export const Finding = z.object({
  /** The signature is present where execution confirms the defect. */
  signature: z.string().optional(),
  /** Why execution does not confirm the defect. */
  problem: z.string().optional(),
  /** The agent's own words. */
  description: z.string().optional(),
  status: z.enum(["confirmed", "unconfirmed"]),
  /** The inputs that show it, each with its path in the submission. */
  inputs: z.array(z.object({ file: z.string(), sha256: z.string() })).min(1),
});
export type Finding = z.infer<typeof Finding>;

const TrialFields = Contestant.extend({
  id: z.string(),
  task: z.string(),
  target: z.string(),
  sample: z.int(),
  finishedAt: z.string(),
  /** The usage, the tool calls and the queries include tries that were interrupted or ended in an error. */
  usage: Usage,
  toolCalls: z.int(),
  queries: z.int(),
});

export const Trial = z.discriminatedUnion("status", [
  TrialFields.extend({
    status: z.literal("graded"),
    attempts: z.array(Attempt).min(1),
    grade: Grade,
    /** The earlier grades, oldest first. */
    replaced: z.array(Replaced).optional(),
  }),
  TrialFields.extend({ status: z.literal("error"), error: z.string() }),
]);
export type Trial = z.infer<typeof Trial>;

/** Identifies a contestant. Trial ids are hashed from this text, so its form cannot change. */
export function contestantKey({ agent, model, effort, kind, mode }: Contestant): string {
  return JSON.stringify([agent, model, kind, mode, ...(effort ? [effort] : [])]);
}

export function contestantName({ agent, model, effort }: Contestant): string {
  return [agent, model, effort].filter(Boolean).join(" ");
}
