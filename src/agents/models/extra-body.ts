import { z } from "zod";
import { isRecord } from "../../support/collections.js";
import { nestsDeeperThan } from "../../support/stored.js";
import { type Json, parseJson } from "../protocols/json.js";

const MAX_LENGTH = 10_000;
const MAX_NESTING = 10;
/** These would replace the agent's conversation, or have another model answer than the one that the run records. */
const RESERVED = `model models fallbacks n stream stream_options
  messages input contents system instructions systemInstruction tools`.split(/\s+/);

/** A vendor's own fields for every request, as an object or as its JSON text. */
export const ExtraBody = z
  .union([z.string(), z.record(z.string(), z.unknown())], "expected a JSON object")
  .transform((given, context): Json => {
    const fields = typeof given === "string" ? parseJson(given) : given;
    const problem = problemOf(fields);
    if (problem) context.addIssue(problem);
    return isRecord(fields) ? fields : z.NEVER;
  });

function problemOf(fields: unknown): string | undefined {
  if (!isRecord(fields)) return 'expected a JSON object, such as {"top_k": 20}';
  if (nestsDeeperThan(fields, MAX_NESTING) || JSON.stringify(fields).length > MAX_LENGTH)
    return `can have up to ${MAX_LENGTH} characters and ${MAX_NESTING} levels`;
  const reserved = RESERVED.find((field) => field in fields);
  return reserved && `cannot set ${reserved}`;
}

/** Returns `body` with the fields added. Objects are merged, and any other value replaces the body's. */
export function withFields(body: Json, fields: Json): Json {
  const added = Object.entries(fields).map(([name, value]) => {
    const own = body[name];
    return [name, isRecord(own) && isRecord(value) ? withFields(own, value) : structuredClone(value)];
  });
  return { ...body, ...Object.fromEntries(added) };
}
