import { readFileSync } from "node:fs";
import type { Campaign } from "../../../execution/coverage/campaign.js";
import { sha256 } from "../../../support/hash.js";
import type { Candidate } from "./minimise.js";

/** The distinct inputs of campaigns, and those that they began with. Files are read again when needed, to save memory. */
export function candidatesOf(campaigns: Campaign[], start: Uint8Array[] = []): Candidate[] {
  const sources = [
    ...start.map((bytes) => ({ seconds: 0, read: () => bytes })),
    ...campaigns.flatMap(({ inputs }) =>
      inputs.map(({ path, seconds }) => ({ seconds, read: () => readFileSync(path) })),
    ),
  ];
  const candidates = new Map<string, Candidate>();
  for (const source of sources.sort((a, b) => a.seconds - b.seconds)) {
    const bytes = source.read();
    const digest = sha256(bytes);
    if (!candidates.has(digest)) candidates.set(digest, { ...source, sha256: digest, size: bytes.length });
  }
  return [...candidates.values()];
}
