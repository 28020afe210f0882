import type { Tool } from "../../core/agent.js";
import type { ReplyEnding } from "../protocols/protocol.js";

export interface ToolCall {
  id: string;
  tool: string;
  /** The arguments, not yet validated. Where the model's text was not JSON, this is that text. */
  input: unknown;
}

export interface ToolResult {
  call: ToolCall;
  output: string;
  failed: boolean;
}

export interface Reply {
  ending: ReplyEnding;
  reasoning: string;
  text: string;
  calls: ToolCall[];
}

export interface Model {
  open(tools: Tool[]): Conversation;
  /** The context window in tokens, where it is known. */
  window: number | undefined;
}

/** A growing exchange with one model. */
export interface Conversation {
  /** About how many tokens the next call would send. */
  readonly tokens: number;
  addUser(text: string): void;
  addResults(results: ToolResult[]): void;
  /** Gets the next reply and keeps it in the history. Resolves to undefined if the agent must stop first. */
  next(): Promise<Reply | undefined>;
  /** Forgets the history. */
  clear(): void;
  /** The history after its first message as plain text, one entry a message. */
  log(): string[];
  /** The history as JSON, which `restore` takes. */
  snapshot(): unknown;
  restore(snapshot: unknown): void;
}
