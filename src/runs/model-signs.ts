import type { Agent, TranscriptEvent } from "../core/agent.js";
import { totalUsage } from "../core/usage.js";
import { formatCount, plural } from "../support/text.js";
import { formatDollars } from "../support/units.js";

/** One thing that a conversation shows about a model. */
export interface Sign {
  name: "tools" | "reasoning" | "caching" | "effort" | "price";
  detail: string;
}

/** Reads from the events of one conversation what works with a model. `doctor` and a run's first trial both use it. */
export class ModelSigns {
  /** The calls that the model answered. */
  turns = 0;
  /** Whether the model has answered a call that held a tool's result. */
  hasReadResult = false;
  /** Whether any reply had text or a tool call. */
  hasSpoken = false;
  private hasResult = false;
  private hasReasoned = false;
  private isEstimated = false;
  private usage = totalUsage([]);

  constructor(private readonly agent: Pick<Agent, "effort">) {}

  add(event: TranscriptEvent): void {
    if (event.type === "assistant" || event.type === "tool-call") this.hasSpoken = true;
    if (event.type === "reasoning") this.hasReasoned = true;
    if (event.type === "tool-result") this.noteResult();
    if (event.type !== "usage" || event.failed) return;
    this.turns++;
    this.hasReadResult ||= this.hasResult;
    this.isEstimated ||= event.estimated === true;
    this.usage = totalUsage([this.usage, event.usage]);
  }

  /** Notes that a tool has run. Some agents have the model type commands, so their events show no tool's result. */
  noteResult(): void {
    this.hasResult = true;
  }

  describe(): Sign[] {
    return [
      { name: "tools", detail: this.tools() },
      { name: "reasoning", detail: this.hasReasoned ? "It is shown, and goes into transcripts." : "None was shown." },
      { name: "caching", detail: this.caching() },
      { name: "effort", detail: this.effort() },
      { name: "price", detail: this.price() },
    ];
  }

  private tools(): string {
    if (this.hasReadResult) return "The model called a tool, and the provider took its result.";
    if (this.hasResult) return "The model called a tool, and never got its result.";
    return "The model called no tool. If it was offered any, it may be too weak, or the server may not show them to it.";
  }

  private caching(): string {
    const { inputTokens, cacheReadTokens, cacheWriteTokens } = this.usage;
    if (cacheReadTokens > 0)
      return `${formatCount(cacheReadTokens)} of ${plural(inputTokens, "input token")} came from the cache.`;
    if (this.turns < 2) return "One call cannot show it.";
    if (cacheWriteTokens > 0) return "The cache was written, and not read.";
    return "No cached token was reported. If that stays so, each turn pays for the whole history.";
  }

  private effort(): string {
    const { effort } = this.agent;
    if (!effort) return "It is not set, so the agent or the model chooses.";
    if (effort === "none" && this.hasReasoned) return "The provider took none, but the model still reasoned.";
    if (effort === "none" || this.hasReasoned) return `The provider took ${effort}.`;
    return `The provider took ${effort}, but showed no reasoning, so it may ignore the setting.`;
  }

  private price(): string {
    const { inputTokens, outputTokens, dollars } = this.usage;
    const counts = `${plural(this.turns, "call")}, with ${formatCount(inputTokens)} input and ${formatCount(outputTokens)} output tokens`;
    const source = this.isEstimated ? " Some counts are estimates, since a call ended without them." : "";
    const cost =
      dollars === null ? "The price is unknown: give it with --price." : `That cost ${formatDollars(dollars)}.`;
    return `${counts}. ${cost}${source}`;
  }
}
