// Both ends of the gateway send JSON that we have no say in, so it is read leniently and never validated whole.
import { isRecord } from "../../support/collections.js";

export type Json = Record<string, unknown>;

export const record = (value: unknown): Json => (isRecord(value) ? value : {});
export const records = (value: unknown): Json[] => (Array.isArray(value) ? value : [value]).filter(isRecord);
export const string = (value: unknown): string => (typeof value === "string" ? value : "");
export const count = (value: unknown): number => (typeof value === "number" && value > 0 ? value : 0);

/** Any value as text. `String` would throw on an object that has a field named `toString`. */
export const shown = (value: unknown): string => (typeof value === "object" ? JSON.stringify(value) : String(value));

/** Content is a string or a list of parts in every protocol. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return records(content)
    .map((part) => string(part.text))
    .filter(Boolean)
    .join("\n");
}

/** Yields every object within `value`, except those under the `skipped` keys. */
export function* objectsIn(value: unknown, skipped: string[] = []): Generator<Json> {
  const pending = [value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next !== "object" || next === null) continue;
    if (isRecord(next)) yield next;
    for (const [key, child] of Object.entries(next)) {
      if (!skipped.includes(key)) pending.push(child);
    }
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
