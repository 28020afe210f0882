import type { Usage } from "../../core/agent.js";

export interface ToolCall {
  id: string;
  tool: string;
  /** Unchecked. It is the model's raw text where that was not JSON. */
  input: unknown;
}

export interface ToolResult {
  call: ToolCall;
  output: string;
  failed: boolean;
}

export interface Reply {
  ending: "complete" | "malformed-call" | "output-limit" | "context-limit" | "refused";
  reasoning: string;
  text: string;
  calls: ToolCall[];
}

/** A growing exchange with one model. */
export interface Conversation {
  /** Whether the model has sent any part of any reply. */
  readonly heard: boolean;
  addUser(text: string): void;
  addResults(results: ToolResult[]): void;
  /** Gets the next reply and keeps it in the history. Resolves to undefined if `signal` aborts first. */
  next(signal: AbortSignal, onUsage: (usage: Usage) => void): Promise<Reply | undefined>;
}
