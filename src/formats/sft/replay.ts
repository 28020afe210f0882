import { prompt } from "../../support/package-files.js";
import type { Event, EventOf } from "../trials/events.js";
import { History } from "./history.js";

export interface Replayed {
  /** Each has a reply. There is a new one wherever the model's history was replaced. */
  histories: History[];
  /** False where they end early, because the transcript does not say what the model saw after that. */
  isWhole: boolean;
}

/**
 * Rebuilds what a model saw from an attempt's events. The built-in agent records every change of its history. Another
 * agent's transcript is its traffic, in which a sub-agent or a shortened history shows only as a break in the order.
 */
export function replay(events: Event[], isBuiltin: boolean): Replayed {
  const state = new Replay(isBuiltin);
  const isWhole = events.every((event) => state.take(event));
  // What breaks off before any tool call is a side matter, such as a request for a title.
  const histories = state.histories.filter((history) => (isWhole ? history.hasReply : history.hasToolCall));
  return { histories, isWhole };
}

class Replay {
  private history = new History();
  readonly histories = [this.history];
  private brief: string | undefined;
  /** The reply of the latest model call, once that has any text or tool call. */
  private reply: ReturnType<History["addReply"]> | undefined;
  private reasoning = "";
  private inputTokens = 0;
  private hasJustResumed = false;

  constructor(private readonly isBuiltin: boolean) {}

  /** Returns false if the event does not continue the history. */
  take(event: Event): boolean {
    switch (event.type) {
      case "system":
        return this.system(event.text);
      case "user":
        this.brief ??= event.text;
        this.endReply();
        this.history.addPrompt(event.text);
        return true;
      case "usage":
        return this.modelCall(event);
      case "reasoning":
        this.endReply();
        this.reasoning = event.text;
        return true;
      case "assistant":
        if (this.reply) this.endReply();
        return this.addToReply(event);
      case "tool-call":
        return this.addToReply(event);
      case "tool-result":
        return this.toolResult(event);
      case "compaction":
        return this.compaction(event.notes);
      case "resume":
        this.resume();
        return true;
      default:
        return true;
    }
  }

  private begin(history: History): void {
    this.history = history;
    this.histories.push(history);
    this.inputTokens = 0;
    this.endReply();
  }

  private endReply(): void {
    this.reply = undefined;
    this.reasoning = "";
    this.hasJustResumed = false;
  }

  private system(text: string): boolean {
    // An agent that kept no history starts again from its prompts.
    if (this.hasJustResumed) this.begin(new History());
    const { history } = this;
    if (history.hasReply && !history.hasToolCall) return false;
    // Most templates take a system message only at the start.
    if (history.isEmpty) history.system.push(text);
    else history.addPrompt(text);
    return true;
  }

  private modelCall({ usage, estimated, failed }: EventOf<"usage">): boolean {
    if (failed) return true;
    this.endReply();
    if (this.isBuiltin || estimated) return true;
    const hasShrunk = usage.inputTokens < this.inputTokens;
    this.inputTokens = usage.inputTokens;
    return !hasShrunk;
  }

  private addToReply(event: EventOf<"assistant" | "tool-call">): boolean {
    if (!this.reply && !this.history.awaitsReply) return false;
    this.reply ??= this.history.addReply(this.reasoning);
    if (event.type === "assistant") this.reply.text = event.text;
    else this.reply.calls.push({ ...event });
    return true;
  }

  private toolResult({ id, output }: EventOf<"tool-result">): boolean {
    const call = this.history.unanswered.find((one) => one.id === id);
    if (call) call.output = output;
    return call !== undefined;
  }

  private compaction(notes: string): boolean {
    if (!this.isBuiltin) return false;
    this.begin(new History(this.history.system));
    this.history.addPrompt(prompt("agent/compacted", { brief: this.brief ?? "", notes: notes || "None." }));
    return true;
  }

  private resume(): void {
    this.endReply();
    this.hasJustResumed = true;
    if (!this.isBuiltin) return;
    for (const call of this.history.unanswered) call.output = prompt("agent/interrupted-call");
  }
}
