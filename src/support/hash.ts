import { createHash } from "node:crypto";
import { isRecord } from "./collections.js";

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

/** A digest of a JSON value that does not depend on the order of its keys. */
export function digestOf(value: unknown): string {
  return sha256(JSON.stringify(value, (_, part: unknown) => (isRecord(part) ? withSortedKeys(part) : part)));
}

export function digestFiles(files: ReadonlyMap<string, Uint8Array>): string {
  return digestOf(Object.fromEntries([...files].map(([path, bytes]) => [path, sha256(bytes)])));
}

/** A number from 1 to 2^31 - 1 that depends on nothing but `parts`. Fuzzers take 0 to mean "pick a seed". */
export function seedFrom(...parts: (string | number)[]): number {
  const first32Bits = Number.parseInt(digestOf(parts).slice(0, 8), 16);
  return (first32Bits % (2 ** 31 - 1)) + 1;
}

function withSortedKeys(record: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
}
