import type { ToolDefinition, TranscriptEvent } from "../../core/agent.js";
import { sha256 } from "../../support/hash.js";
import { parseJson } from "../protocols/json.js";
import type { ParsedReply, RequestPart } from "../protocols/protocol.js";

/** Writes an agent's transcript from its traffic with the model, so every agent's has the same form. */
export class Transcriber {
  private readonly recordedParts = new Set<string>();
  private readonly unansweredCalls: { id: string; tool: string }[] = [];
  private callsWithoutId = 0;
  private recordedTools: string | undefined;

  constructor(private readonly record: (event: TranscriptEvent) => void) {}

  /** Each request repeats the history, of which only what is new is recorded. */
  request(history: RequestPart[], tools: ToolDefinition[]): void {
    const offered = JSON.stringify(tools);
    if (offered !== this.recordedTools) this.record({ type: "tools", tools });
    this.recordedTools = offered;

    const occurrences = new Map<string, number>();
    for (const part of history) {
      if (part.type !== "tool-result" && part.text === "") continue;
      // An agent may shorten an old tool result, so a result is recognised by its id.
      const identity = sha256(part.type === "tool-result" ? part.id || part.output : part.text);
      const occurrence = (occurrences.get(identity) ?? 0) + 1;
      occurrences.set(identity, occurrence);
      const key = `${identity} ${occurrence}`;
      if (this.recordedParts.has(key)) continue;
      this.recordedParts.add(key);
      this.record(part.type === "tool-result" ? { ...part, ...this.takeCallOf(part) } : part);
    }
  }

  reply({ reasoning, text, calls }: ParsedReply): void {
    if (reasoning) this.record({ type: "reasoning", text: reasoning });
    if (text) this.record({ type: "assistant", text });
    for (const { id, tool, input } of calls.values()) {
      if (!id) this.callsWithoutId++;
      const call = { id: id || `call-${this.callsWithoutId}`, tool };
      this.unansweredCalls.push(call);
      this.record({ type: "tool-call", ...call, input: parseJson(input || "{}") ?? input });
    }
  }

  /** Finds the call that a result answers. Gemini's calls may have no id, and are then matched by the tool's name. */
  private takeCallOf({ id, tool = "" }: { id: string; tool?: string }): { id: string; tool: string } {
    const calls = this.unansweredCalls;
    const answered = calls.find((call) => call.id === id) ?? calls.find((call) => call.tool === tool);
    if (!answered) return { id, tool };
    calls.splice(calls.indexOf(answered), 1);
    return answered;
  }
}
