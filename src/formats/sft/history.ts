import { isRecord } from "../../support/collections.js";
import { MAX_NESTING, nestsDeeperThan } from "../../support/stored.js";
import type { EventOf } from "../trials/events.js";

export const ARGUMENT_FORMS = ["object", "text"] as const;
export type ArgumentForm = (typeof ARGUMENT_FORMS)[number];

type Call = EventOf<"tool-call"> & { output?: string };

/** One reply of the model, with what it was told since the reply before. */
interface Turn {
  prompts: string[];
  reasoning: string;
  text: string;
  calls: Call[];
}

export type Message = { role: string; content: string } & Record<string, unknown>;

const paragraphs = (texts: string[]): string => texts.join("\n\n");

function toolCall({ id, tool, input }: Call, form: ArgumentForm) {
  // No template takes arguments that are not an object. The model's own history had an empty one in their place.
  const values = isRecord(input) && !nestsDeeperThan(input, MAX_NESTING) ? input : {};
  const given = form === "text" ? JSON.stringify(values) : values;
  return { id, type: "function", function: { name: tool, arguments: given } };
}

function messagesOf({ prompts, reasoning, text, calls }: Turn, form: ArgumentForm): Message[] {
  const messages: Message[] = [];
  // Many templates refuse two messages of one role in a row.
  if (prompts.length > 0) messages.push({ role: "user", content: paragraphs(prompts) });
  messages.push({
    role: "assistant",
    content: text,
    ...(reasoning && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls.map((call) => toolCall(call, form)) }),
  });
  for (const { id, tool, output = "" } of calls)
    messages.push({ role: "tool", content: output, tool_call_id: id, name: tool });
  return messages;
}

/** A history that only grows, so that each reply stands after all that the model had seen for it. */
export class History {
  private readonly turns: Turn[] = [];
  /** What the model has been told since its last reply. */
  private prompts: string[] = [];

  constructor(readonly system: string[] = []) {}

  get hasReply(): boolean {
    return this.turns.length > 0;
  }

  get isEmpty(): boolean {
    return !this.hasReply && this.prompts.length === 0;
  }

  get hasToolCall(): boolean {
    return this.turns.some(({ calls }) => calls.length > 0);
  }

  get unanswered(): Call[] {
    return this.lastCalls.filter(({ output }) => output === undefined);
  }

  /** Whether it is the model's turn: it has been told something new, and no call waits for its result. */
  get awaitsReply(): boolean {
    const hasNews = this.prompts.length > 0 || this.lastCalls.length > 0;
    return hasNews && this.unanswered.length === 0;
  }

  private get lastCalls(): Call[] {
    return this.turns.at(-1)?.calls ?? [];
  }

  addPrompt(text: string): void {
    this.prompts.push(text);
  }

  addReply(reasoning: string): Turn {
    const turn = { prompts: this.prompts, reasoning, text: "", calls: [] };
    this.prompts = [];
    this.turns.push(turn);
    return turn;
  }

  /** They end with the last reply, since nothing is learnt from what follows it. */
  messages(form: ArgumentForm): Message[] {
    const system = this.system.length > 0 ? [{ role: "system", content: paragraphs(this.system) }] : [];
    const messages = [...system, ...this.turns.flatMap((turn) => messagesOf(turn, form))];
    return messages.slice(0, messages.length - this.lastCalls.length);
  }
}
