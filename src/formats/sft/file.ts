import { createReadStream, createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Context } from "../../core/context.js";
import { withRowFile } from "../rows.js";
import type { Message } from "./history.js";

const FRACTIONS = ["reward", "normalized"];

export type ChatRow = { messages: Message[]; tools: object[] } & Record<string, unknown>;

/** Each is the same for two messages, or two tools, that have the same fields. */
function shapesOf({ messages, tools }: ChatRow): string[] {
  const typeOnly = (_: string, value: unknown): unknown => (typeof value === "object" ? value : typeof value);
  const ofMessages = messages.map((message) => Object.keys(message).join());
  return [...ofMessages, ...tools.map((tool) => JSON.stringify(tool, typeOnly))];
}

/**
 * Lends out a function that adds rows to a new file. `datasets` takes a file's types from its first 10 MB, and refuses a
 * later row with other fields. So a row that is the first to have some field goes before all rows that add none.
 */
export function withChatFile<T>(
  context: Context,
  path: string,
  fill: (add: (row: ChatRow) => Promise<void>) => Promise<T>,
): Promise<T> {
  const seen = new Set<string>();
  const addsShape = (row: ChatRow): boolean => {
    const before = seen.size;
    for (const shape of shapesOf(row)) seen.add(shape);
    return seen.size > before;
  };
  return context.cache.withScratch(async (scratch) => {
    const rest = join(scratch, "rest.jsonl");
    const result = await withRowFile(path, FRACTIONS, (addEarly) =>
      withRowFile(rest, FRACTIONS, (addLate) => fill((row) => (addsShape(row) ? addEarly(row) : addLate(row)))),
    );
    await pipeline(createReadStream(rest), createWriteStream(path, { flags: "a" }));
    return result;
  });
}
