import type { Usage } from "../../core/agent.js";
import type { Contestant } from "../../core/trial.js";
import { isRecord } from "../../support/collections.js";
import { MAX_NESTING, nestsDeeperThan } from "../../support/stored.js";
import type { Event, EventOf } from "../trials/events.js";

type Extra = Record<string, unknown>;

export interface Step {
  step_id: number;
  timestamp?: string;
  source: "system" | "user" | "agent";
  message: string;
  reasoning_effort?: string;
  reasoning_content?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: Extra; extra?: Extra }[];
  observation?: { results: { source_call_id?: string; content: string; extra?: Extra }[] };
  metrics?: ReturnType<typeof metricsOf>;
  llm_call_count?: number;
  extra?: Extra & { events?: Event[] };
}

/** Both formats count cached tokens inside the input. An unknown price is left out, and is never 0. */
function metricsOf({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, dollars }: Usage) {
  return {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    cached_tokens: cacheReadTokens,
    cost_usd: dollars ?? undefined,
    extra: { cache_creation_input_tokens: cacheWriteTokens },
  };
}

/** Gathers events into ATIF's steps. A model call, with its reply, its tool calls and their results, is one step. */
export class Steps {
  private readonly steps: Step[] = [];
  /** The events that came before the first step. */
  private readonly early: Event[] = [];
  private readonly unanswered = new Map<string, Step>();

  private constructor(private readonly contestant: Contestant) {}

  static of(events: Event[], contestant: Contestant): Step[] {
    const gathered = new Steps(contestant);
    for (const event of events) gathered.take(event);
    // Harbor refuses a trajectory without a step.
    if (gathered.steps.length === 0) gathered.add("system", undefined, "No conversation took place.");
    return gathered.steps;
  }

  private take(event: Event): void {
    switch (event.type) {
      case "system":
      case "user":
        this.add(event.type, event.at, event.text);
        break;
      case "usage":
        this.modelCall(event);
        break;
      case "reasoning":
        Object.assign(this.turn(event, isSilent), { reasoning_content: event.text }, this.uncounted());
        break;
      case "assistant":
        this.turn(event, (step) => step.message === "" && !step.tool_calls).message = event.text;
        break;
      case "tool-call":
        this.toolCall(event);
        break;
      case "tool-result":
        this.toolResult(event);
        break;
      case "compaction":
        this.compaction(event);
        break;
      case "tools":
        // The trajectory lists them once, with its agent.
        break;
      case "log":
        // Without a model, what a program prints is all that it says.
        if (this.contestant.model === null) this.turn(event, () => false).message = event.text;
        else this.aside(event);
        break;
      default:
        this.aside(event);
    }
  }

  private add(source: Step["source"], timestamp: string | undefined, message = ""): Step {
    const step: Step = { step_id: this.steps.length + 1, timestamp, source, message };
    if (this.early.length > 0) step.extra = { events: this.early.splice(0) };
    this.steps.push(step);
    return step;
  }

  /** The agent's present step if the event `fits` there, or else a new one. */
  private turn({ at }: Event, fits: (step: Step) => boolean): Step {
    const last = this.steps.at(-1);
    if (last?.source === "agent" && !last.extra?.failed && fits(last)) return last;
    const { model, effort } = this.contestant;
    const step = this.add("agent", at);
    return Object.assign(step, model === null ? { llm_call_count: 0 } : { reasoning_effort: effort ?? undefined });
  }

  /** ATIF allows no reasoning in a step that claims to have called no model. */
  private uncounted(): Partial<Step> {
    return this.steps.at(-1)?.metrics ? {} : { llm_call_count: undefined };
  }

  private modelCall(event: EventOf<"usage">): void {
    const { usage, estimated, failed } = event;
    const step = this.turn(event, () => false);
    Object.assign(step, { metrics: metricsOf(usage), llm_call_count: 1 });
    if (estimated || failed) step.extra = { ...step.extra, estimated, failed };
  }

  private toolCall(event: EventOf<"tool-call">): void {
    const { id, tool, input = {} } = event;
    // The built-in agent runs the calls of one reply in turn, so their results stand between them.
    const step = this.turn(event, ({ metrics, observation }) => metrics !== undefined || !observation);
    const tooDeep = nestsDeeperThan(input, MAX_NESTING);
    const given = isRecord(input) && !tooDeep ? { arguments: input } : { arguments: {}, extra: asText(input, tooDeep) };
    step.tool_calls = [...(step.tool_calls ?? []), { tool_call_id: id, function_name: tool, ...given }];
    this.unanswered.set(id, step);
  }

  private toolResult(event: EventOf<"tool-result">): void {
    const { id, tool, output: content } = event;
    const caller = this.unanswered.get(id);
    this.unanswered.delete(id);
    const result = caller ? { source_call_id: id, content } : { content, extra: { call_id: id, tool } };
    const step = caller ?? this.add("system", event.at);
    step.observation = { results: [...(step.observation?.results ?? []), result] };
  }

  private compaction({ at, notes }: EventOf<"compaction">): void {
    const writer = this.steps.at(-1);
    if (writer?.metrics && isSilent(writer)) writer.extra = { ...writer.extra, wrote_notes: true };
    const step = this.add("system", at, "The history was replaced by the brief and these notes.");
    step.observation = { results: [{ content: notes }] };
    step.extra = { ...step.extra, context_management: { type: "compaction", boundary: "replace" } };
  }

  /** Keeps an event beside the last step. What no model saw must not be a step, or it would be trained on. */
  private aside(event: Event): void {
    const last = this.steps.at(-1);
    if (!last) {
      this.early.push(event);
      return;
    }
    last.extra = { events: [], ...last.extra };
    last.extra.events?.push(event);
  }
}

const isSilent = (step: Step): boolean => step.message === "" && !step.reasoning_content && !step.tool_calls;

function asText(input: unknown, tooDeep: boolean): Extra {
  return { raw_arguments: typeof input === "string" || !tooDeep ? input : JSON.stringify(input) };
}
