import { z } from "zod";
import type { Mount, Quota } from "./sandbox.js";

/** The limits on an agent's work. Time, turns and queries are for each attempt. */
export const Budget = z.object({
  seconds: z.number().positive(),
  /** A turn is one call of the model. */
  turns: z.int().positive(),
  /** A query is one call of a verifier. */
  queries: z.int().positive(),
  /** A trial's attempts, where they are fewer than the kind allows. */
  attempts: z.int().positive().optional(),
  /** Tokens and dollars are for all of a trial's attempts together. Input, cached input and output all count. */
  tokens: z.int().positive().optional(),
  dollars: z.number().positive().optional(),
});
export type Budget = z.infer<typeof Budget>;

/** An attempt's time. */
export interface Clock {
  /** Aborts when the time is up or the run is cancelled. */
  readonly signal: AbortSignal;
  /** Aborts when the run is cancelled, even after the time is up. */
  readonly cancelled?: AbortSignal;
  secondsLeft(): number;
  /** Stops the clock during work that is not the agent's own. */
  paused<T>(work: () => Promise<T>): Promise<T>;
  /** Gives back time that turned out not to be the agent's own. */
  refund(seconds: number): void;
}

/** One definition serves every way of offering a tool. A mistake of the agent's is a reply; a throw is our failure. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  call(input: Input, signal: AbortSignal): Promise<string>;
  /** An agent that runs inside the sandbox has a shell of its own, and is not offered this one. */
  isShell?: boolean;
  /** Starts what a first call would wait for. An agent can have this done while its model thinks. */
  warm?(): void;
  /** Ends the processes that it keeps between calls. Whoever began the episode calls this. */
  close?(): Promise<void>;
}

/** A tool as a model is told of it. `inputSchema` is a JSON Schema. */
export const ToolDefinition = z.object({
  name: z.string(),
  description: z.string(),
  inputSchema: z.record(z.string(), z.unknown()),
});
export type ToolDefinition = z.infer<typeof ToolDefinition>;

export function definitionOf({ name, description, input }: Tool): ToolDefinition {
  return { name, description, inputSchema: z.toJSONSchema(input, { io: "input", target: "draft-7" }) };
}

export interface Workspace {
  /** The host folder that the agent sees as `/workspace`. */
  dir: string;
  /** The host folder that the agent sees as `/tmp`. */
  tmp: string;
  /** The limit on all that the agent's commands write. The attempt ends when it is reached. */
  quota: Quota;
  /** Read-only folders inside `/workspace`, which trials share instead of copying. */
  shared: Mount[];
  /** Present where a task brings its own image, which replaces the agent's root. `dir` is also mounted at `folder`. */
  inImage?: { image: string; folder: string; cwd: string; env: Record<string, string> };
}

/** Input tokens include the cached ones, which are counted once. */
export const Usage = z.object({
  inputTokens: z.number(),
  cacheReadTokens: z.number(),
  cacheWriteTokens: z.number(),
  outputTokens: z.number(),
  /** Null where the price is unknown. */
  dollars: z.number().nullable(),
});
export type Usage = z.infer<typeof Usage>;

export type TranscriptEvent =
  | { type: "attempt"; attempt: number }
  /** A stopped attempt goes on from its checkpoint, with this much of its time used. */
  | { type: "resume"; seconds: number }
  /** The model's history was replaced by these notes. */
  | { type: "compaction"; notes: string }
  | { type: "system" | "user" | "reasoning" | "assistant"; text: string }
  /** The tools that the model is offered from here on. */
  | { type: "tools"; tools: ToolDefinition[] }
  | { type: "tool-call"; id: string; tool: string; input: unknown }
  | { type: "tool-result"; id: string; tool: string; output: string }
  | { type: "query"; reward: number }
  /**
   * One model call. It is `estimated` where the provider reported no counts, as when a reply breaks off. One that
   * `failed` at the provider is paid for, and does not use up the agent's budget.
   */
  | { type: "usage"; usage: Usage; estimated?: true; failed?: true }
  /** The clock stood still until a failed model call was tried again. */
  | { type: "wait"; seconds: number; reason: string }
  /** What the gateway refused or left out. */
  | { type: "notice"; text: string }
  /** What an agent's own program printed. */
  | { type: "log"; text: string };

/** Why an agent stopped. It is graded whatever the reason. */
export const StopReason = z.enum([
  "finished",
  "time-limit",
  "turn-limit",
  "token-limit",
  "cost-limit",
  "disk-limit",
  "output-limit",
  "context-limit",
  "refused",
  "malformed-calls",
  /** The agent's own program failed, and neither the provider nor the sandbox was the cause. */
  "agent-failed",
  "no-reference",
]);
export type StopReason = z.infer<typeof StopReason>;

/** What is left of a trial's budget. Infinite where there is no limit. */
export interface Allowance {
  tokens: number;
  dollars: number;
}

export function limitReached({ tokens, dollars }: Allowance): "token-limit" | "cost-limit" | undefined {
  if (tokens <= 0) return "token-limit";
  if (dollars <= 0) return "cost-limit";
  return undefined;
}

/** The most that a model can charge, in dollars. */
export interface Tariff {
  token: number;
  /** Undefined where its context window is unknown. */
  call: number | undefined;
}

/** What to tell an agent between two turns, if anything. `stopping` is true when it has just ended its work. */
export type Reminder = (state: { turnsLeft: number; secondsLeft: number; stopping: boolean }) => string | undefined;

/** What an agent keeps of its own state, so that it can go on after the run was stopped. */
export interface Memory {
  /** What an earlier try of this attempt saved last. */
  readonly saved: string | undefined;
  save(state: string): Promise<void>;
}

/** One model call, announced before it is sent, so that the score before it can be told from the score after it. */
export interface ModelCall {
  /** Takes the call's `usage` event, in place of the assignment's `record`. */
  record(event: TranscriptEvent): void;
}

/** All that an agent is given for one attempt. */
export interface Assignment {
  brief: string;
  tools: Tool[];
  workspace: Workspace;
  /** Present in a mode without tools, where the reply is the answer. */
  answer?(reply: string): Promise<void>;
  /** An agent that gets a text here passes it to its model, and goes on. */
  remind?: Reminder;
  /**
   * Present where a stopped attempt goes on. The budget is that of the whole attempt, and the clock shows what is left.
   */
  memory?: Memory;
  budget: Budget;
  clock: Clock;
  /** The allowance falls with each `usage` event. An agent that records another once it is used up is stopped. */
  allowance(): Allowance;
  /** Differs between tasks, samples and attempts, and is the same whenever one of them is run again. */
  seed: number;
  record(event: TranscriptEvent): void;
  /**
   * Present in a trial. An agent awaits it before each model call, and the clock stands still meanwhile. The score of
   * an agent that does not is known only at its end.
   */
  beginCall?(): Promise<ModelCall>;
  /** Only the baselines use these. An agent under test must not call these. */
  baselines: {
    placeReference(): Promise<boolean>;
    fuzz?(seed: number, clock: Clock): Promise<void>;
  };
  /** Whether a program that SIGKILL ends is an error, with the words `KILLED_AGENT`, and not its own failure. */
  doubtsKill?: boolean;
}

export const KILLED_AGENT = "was ended by SIGKILL, perhaps from outside. If that happens again, the trial is graded.";

export interface Agent {
  name: string;
  /** The model's name, as `provider/name`. */
  model?: string;
  effort?: string;
  /** Whatever else could change its results. A run refuses to mix trials that differ in these. */
  settings?: Record<string, string>;
  /** A known tariff bounds the cost of a run before the run starts. */
  tariff?: Tariff;
  /** An agent that needs tools cannot work in a mode where the reply is the answer. */
  needsTools?: boolean;
  /** Does what all its trials share, such as an installation, before the first of them. */
  prepare?(): Promise<void>;
  /** Works until it is done or `clock.signal` aborts. A throw makes the trial an error, not a score. */
  run(assignment: Assignment): Promise<StopReason>;
}
