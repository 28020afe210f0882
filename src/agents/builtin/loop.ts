import type { Assignment, StopReason } from "../../core/agent.js";
import { prompt } from "../../support/package-files.js";
import type { Conversation, Model, Reply } from "../models/conversation.js";
import { compact, isFull } from "./compaction.js";
import { freshState, restoreState, saveState } from "./state.js";
import { runToolCalls } from "./tool-calls.js";

/** An error on a shorter history than this says little about the window. */
const SMALLEST_WINDOW = 8000;
/** A model that cannot get a usable reply out in this many tries in a row is not going to. */
const MAX_UNUSABLE_REPLIES = 4;

/** Lets the model work on an assignment until it is done or a budget runs out. */
export async function runToolLoop(model: Model, assignment: Assignment): Promise<StopReason> {
  const { budget, clock, memory } = assignment;
  for (const tool of assignment.tools) tool.warm?.();
  const conversation = model.open(assignment.answer ? [] : assignment.tools);
  const say = (text: string): void => {
    conversation.addUser(text);
    assignment.record({ type: "user", text });
  };
  const state = memory?.saved === undefined ? freshState(model) : restoreState(memory.saved, conversation);
  if (state.turns === 0) say(assignment.brief);

  let overflowed = false;
  let unusableReplies = 0;
  while (state.turns < budget.turns && !clock.signal.aborted) {
    if (overflowed || isFull(conversation, state)) {
      await compact(model, conversation, state, assignment);
      await saveState(memory, state, conversation);
      overflowed = false;
      continue;
    }
    const tokensSent = conversation.tokens;
    const reply = await nextReply(conversation, assignment);
    if (!reply) return "time-limit";
    if (reply.ending === "context-limit" && state.replies > 0) {
      state.window = Math.min(state.window, Math.max(tokensSent, SMALLEST_WINDOW));
      overflowed = true;
      continue;
    }
    state.turns++;
    state.replies++;
    if (assignment.answer) await assignment.answer(reply.text);
    if (reply.ending === "context-limit" || reply.ending === "refused") return reply.ending;
    const cutOff = reply.ending === "output-limit";
    if (assignment.answer) return cutOff ? "output-limit" : "finished";

    const stopping = reply.calls.length === 0 && reply.ending === "complete";
    let usable = stopping;
    if (reply.calls.length > 0) {
      await saveState(memory, state, conversation, reply.calls);
      const results = await runToolCalls(reply.calls, assignment);
      // Some results may be missing, and a history with such a gap must not be saved.
      if (clock.signal.aborted) return "time-limit";
      conversation.addResults(results);
      usable = results.some(({ failed }) => !failed);
    }
    unusableReplies = usable ? 0 : unusableReplies + 1;
    if (unusableReplies === MAX_UNUSABLE_REPLIES) return cutOff ? "output-limit" : "malformed-calls";
    if (reply.calls.length === 0 && !stopping) say(prompt(cutOff ? "agent/cut-off" : "agent/malformed-call"));
    const reminder = reminderFor(assignment, state.turns, stopping);
    if (reminder) say(reminder);
    else if (stopping) return "finished";
    await saveState(memory, state, conversation);
  }
  return clock.signal.aborted ? "time-limit" : "turn-limit";
}

function reminderFor(assignment: Assignment, turns: number, stopping: boolean): string | undefined {
  const turnsLeft = assignment.budget.turns - turns;
  const secondsLeft = assignment.clock.secondsLeft();
  if (turnsLeft <= 0 || secondsLeft <= 0) return undefined;
  return assignment.remind?.({ turnsLeft, secondsLeft, stopping });
}

async function nextReply(conversation: Conversation, assignment: Assignment): Promise<Reply | undefined> {
  const reply = await conversation.next();
  if (reply?.reasoning) assignment.record({ type: "reasoning", text: reply.reasoning });
  if (reply?.text) assignment.record({ type: "assistant", text: reply.text });
  return reply;
}
