import { join } from "node:path";
import { z } from "zod";
import { ToolDefinition, Usage } from "../../core/agent.js";
import { transcriptHeader } from "../../runs/transcript-format.js";
import { BranchmarkError } from "../../support/errors.js";
import { readInside } from "../../support/files.js";
import { decodeText } from "../../support/text.js";
import { MiB } from "../../support/units.js";
import { validate } from "../../support/validation.js";
import { parseJsonLines } from "../json-lines.js";

export const MAX_TRANSCRIPT_BYTES = 256 * MiB;

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type[], shape: Shape) =>
  z.object({ type: z.literal(type), at: z.iso.datetime(), ...shape });

const Event = z.discriminatedUnion("type", [
  event(["attempt"], { attempt: z.int().positive() }),
  event(["system", "user"], { text: z.string() }),
  event(["reasoning"], { text: z.string() }),
  event(["assistant"], { text: z.string() }),
  event(["log"], { text: z.string() }),
  event(["compaction"], { notes: z.string() }),
  event(["tools"], { tools: z.array(ToolDefinition) }),
  event(["tool-call"], { id: z.string(), tool: z.string(), input: z.unknown().optional() }),
  event(["tool-result"], { id: z.string(), tool: z.string(), output: z.string() }),
  event(["usage"], { usage: Usage, estimated: z.boolean().optional(), failed: z.boolean().optional() }),
  event(["resume", "query", "wait", "notice"], {}).loose(),
]);
export type Event = z.infer<typeof Event>;
export type EventOf<Type extends Event["type"]> = Event & { type: Type };

export interface Conversation {
  attempt: number;
  events: Event[];
}

/** Each attempt starts clean, so each is a conversation of its own. */
export async function readConversations(dir: string, name: string): Promise<Conversation[]> {
  const path = join(dir, name);
  const bytes = await readInside(dir, name, MAX_TRANSCRIPT_BYTES);
  if (!bytes) throw new BranchmarkError(`${path} is missing.`);
  const text = decodeText(bytes);
  // A kill can cut the last line short.
  const [header, ...lines] = parseJsonLines(text.slice(0, text.lastIndexOf("\n") + 1), path);
  transcriptHeader.parse(JSON.stringify(header?.value ?? null), path);

  const conversations: Conversation[] = [];
  for (const { place, value } of lines) {
    const read = validate(Event, value, (problem) => new BranchmarkError(`${place}: ${problem}.`));
    if (read.type === "attempt") conversations.push({ attempt: read.attempt, events: [] });
    else if (conversations.length === 0) conversations.push({ attempt: 1, events: [read] });
    else conversations.at(-1)?.events.push(read);
  }
  return conversations;
}
