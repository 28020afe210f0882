import { z } from "zod";
import type { Memory } from "../../core/agent.js";
import { prompt } from "../../support/package-files.js";
import type { Conversation, Model, ToolCall } from "../models/conversation.js";

/** A model whose window is unknown is taken to have this one, until its provider says that it is too much. */
const ASSUMED_WINDOW = 128_000;

/** What the built-in agent's loop saves beside the history, so that a stopped attempt can go on. */
const State = z.object({
  /** Model calls so far. */
  turns: z.int(),
  /** Replies in the history. With none, compacting cannot make it shorter. */
  replies: z.int(),
  window: z.number(),
  /** What the last compaction left. */
  notes: z.string(),
});
export type State = z.infer<typeof State>;

const Saved = State.extend({
  history: z.unknown(),
  /** Calls whose results are not in the history. */
  pending: z.array(z.object({ id: z.string(), tool: z.string() })),
});

export const turnsIn = (saved: string | undefined): number => (saved ? State.parse(JSON.parse(saved)).turns : 0);

export const freshState = ({ window = ASSUMED_WINDOW }: Model): State => ({ turns: 0, replies: 0, window, notes: "" });

export async function saveState(
  memory: Memory | undefined,
  state: State,
  conversation: Conversation,
  calls: ToolCall[] = [],
): Promise<void> {
  const pending = calls.map(({ id, tool }) => ({ id, tool }));
  await memory?.save(JSON.stringify({ ...state, pending, history: conversation.snapshot() }));
}

/** Loads what `saveState` saved. A call that was under way is not run again, since it may have done some of its work. */
export function restoreState(saved: string, conversation: Conversation): State {
  const { history, pending, ...state } = Saved.parse(JSON.parse(saved));
  conversation.restore(history);
  const output = prompt("agent/interrupted-call");
  const results = pending.map((call) => ({ call: { ...call, input: {} }, output, failed: true }));
  if (results.length > 0) conversation.addResults(results);
  return state;
}
