import { z } from "zod";
import { StoredFormat } from "../../../support/stored.js";
import { Journal, type JournalType, NAMED_CANDIDATES, type NamedEntry, Outcome } from "../../making/journal.js";
import type { WitnessOptions } from "./options.js";

/** One try at a bug. The same bug may be tried again at other depths. */
const Entry = Outcome.extend({
  family: z.string(),
  bugType: z.string(),
  depths: z.array(z.int()),
  /** The test that a kept bug was made with. */
  witness: z.object({ path: z.string(), test: z.string().optional() }).optional(),
});
export type Entry = z.infer<typeof Entry>;

const WITNESS_JOURNAL: JournalType<Entry> = {
  format: new StoredFormat("witness-journal", 1, z.object({ entries: z.array(Entry) })),
  keyOf: ({ family, depths }) => `${family} ${depths}`,
};

/** The count, the time and the decoys change no candidate's result, so others go on with the same journal. */
export function openJournal(workDir: string, options: WitnessOptions): Promise<Journal<Entry>> {
  const ignored = { count: 0, time: 0, from: undefined, since: undefined, decoys: undefined };
  return Journal.open(WITNESS_JOURNAL, workDir, { ...options, ...ignored });
}

/** Its candidates are commits. */
export function openHistoryJournal(workDir: string, options: WitnessOptions): Promise<Journal<NamedEntry>> {
  const { seed, bucket, location, easy, testTime } = options;
  return Journal.open(NAMED_CANDIDATES, workDir, ["history", seed, bucket, location, easy, testTime]);
}
