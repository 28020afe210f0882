import type { Assignment } from "../../core/agent.js";
import { prompt } from "../../support/package-files.js";
import type { Conversation, Model } from "../models/conversation.js";
import type { State } from "./state.js";

/** A history is compacted at this share of the window. The rest is for a reply and the results of its calls. */
const FULL_AT = 0.75;
/** The notes get this many characters for each token of the window, so that they cannot fill the new history. */
const NOTE_CHARACTERS_PER_TOKEN = 0.5;
/** A log that is too long for the model is halved until it is no longer than this, in characters. */
const SHORTEST_LOG = 2000;

export const isFull = (conversation: Conversation, { window, replies }: State): boolean =>
  replies > 0 && conversation.tokens > FULL_AT * window;

/** Replaces the history by the brief and the model's own notes. If the time runs out first, nothing changes. */
export async function compact(
  model: Model,
  conversation: Conversation,
  state: State,
  assignment: Assignment,
): Promise<void> {
  const notes = await writeNotes(model, conversation.log().join("\n\n"), state, assignment);
  if (assignment.clock.signal.aborted) return;
  state.notes = notes.slice(0, NOTE_CHARACTERS_PER_TOKEN * state.window) || state.notes;
  state.replies = 0;
  assignment.record({ type: "compaction", notes: state.notes });
  conversation.clear();
  conversation.addUser(prompt("agent/compacted", { brief: assignment.brief, notes: state.notes || "None." }));
}

/** The log goes as plain text, because text can be cut anywhere when it is too long, and a history cannot. */
async function writeNotes(model: Model, log: string, state: State, assignment: Assignment): Promise<string> {
  const { brief } = assignment;
  for (let length = log.length; ; length = Math.floor(length / 2)) {
    const endOfLog = log.slice(log.length - length);
    const conversation = model.open([]);
    conversation.addUser(prompt("agent/compact", { brief, notes: state.notes || "None.", log: endOfLog }));
    const reply = await conversation.next();
    if (!reply) return "";
    if (reply.ending === "context-limit" && length > SHORTEST_LOG) continue;
    state.turns++;
    return reply.ending === "complete" || reply.ending === "output-limit" ? reply.text : "";
  }
}
