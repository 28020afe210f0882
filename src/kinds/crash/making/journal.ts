import { z } from "zod";
import { sha256 } from "../../../support/hash.js";
import { StoredFormat } from "../../../support/stored.js";
import { type JournalType, NamedEntry, Outcome } from "../../making/journal.js";
import type { CrashReason } from "./drop.js";
import { type CrashOptions, readInputs } from "./options.js";

/** Version 1 looked for crashes with fewer inputs, so the candidates that it dropped for this reason are tried again. */
const OUTDATED_IN_VERSION_1: CrashReason = "no-crash";

const Version1 = z.object({ results: z.record(z.string(), Outcome) }).transform(({ results }) => {
  const entries = Object.entries(results).map(([candidate, outcome]) => ({ candidate, ...outcome }));
  return { entries: entries.filter(({ result }) => result !== OUTDATED_IN_VERSION_1) };
});

export const CRASH_JOURNAL: JournalType<NamedEntry> = {
  format: new StoredFormat("crash-journal", 2, z.union([z.object({ entries: z.array(NamedEntry) }), Version1]), 1),
  keyOf: ({ candidate }) => candidate,
};

/** With other inputs or more time, what was dropped may be kept, so those have another journal. */
export function journalSettings({ seed, time, references, corpus }: CrashOptions, byAgents: Uint8Array[]): unknown {
  const hashesIn = (paths: string[]): string[] => readInputs(paths).map(({ bytes }) => sha256(bytes));
  const inputs = [hashesIn(references), hashesIn(corpus)];
  // An empty list is left out, because the names of released journals were made without it.
  if (byAgents.length > 0) inputs.push(byAgents.map((bytes) => sha256(bytes)));
  return [seed, time, inputs];
}
