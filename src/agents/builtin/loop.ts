import type { Assignment, StopReason } from "../../core/agent.js";
import { BranchmarkError } from "../../support/errors.js";
import { prompt } from "../../support/package-files.js";
import type { Conversation, Reply } from "../models/conversation.js";
import { runToolCalls } from "./tool-calls.js";

/** Lets the model work on an assignment until it is done or a budget runs out. */
export async function converse(conversation: Conversation, assignment: Assignment): Promise<StopReason> {
  const say = (text: string): void => {
    conversation.addUser(text);
    assignment.record({ type: "user", text });
  };
  say(assignment.brief);
  for (let turn = 0; turn < assignment.budget.turns; turn++) {
    const reply = await nextReply(conversation, assignment);
    if (!reply) return "time-limit";
    if (assignment.answer) await assignment.answer(reply.text);
    if (reply.ending !== "complete" && reply.ending !== "malformed-call") return reply.ending;
    if (assignment.answer) return "finished";

    const stopping = reply.calls.length === 0 && reply.ending === "complete";
    if (reply.calls.length > 0) conversation.addResults(await runToolCalls(reply.calls, assignment));
    else if (!stopping) say(prompt("agent/malformed-call"));
    const [turnsLeft, secondsLeft] = [assignment.budget.turns - turn - 1, assignment.clock.secondsLeft()];
    const reminder = turnsLeft > 0 && secondsLeft > 0 && assignment.remind?.({ turnsLeft, secondsLeft, stopping });
    if (reminder) say(reminder);
    else if (stopping) return "finished";
  }
  return assignment.clock.signal.aborted ? "time-limit" : "turn-limit";
}

/** Undefined when the time is up. */
async function nextReply(conversation: Conversation, assignment: Assignment): Promise<Reply | undefined> {
  const { signal } = assignment.clock;
  if (signal.aborted) return undefined;
  const reply = await conversation.next(signal, (usage) => assignment.record({ type: "usage", usage }));
  // A dead endpoint must not score as a model that did nothing.
  if (!conversation.heard && !reply) {
    throw new BranchmarkError("The time ran out before the model answered once. Check the provider and the base URL.");
  }
  if (reply?.reasoning) assignment.record({ type: "reasoning", text: reply.reasoning });
  if (reply?.text) assignment.record({ type: "assistant", text: reply.text });
  return reply;
}
