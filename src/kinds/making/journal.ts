import { join } from "node:path";
import { z } from "zod";
import type { Yield } from "../../core/kind.js";
import { countBy } from "../../support/collections.js";
import { digestOf } from "../../support/hash.js";
import { StoredFormat } from "../../support/stored.js";

export const KEPT = "kept";

/** What every entry of a journal has. A kind adds the fields that name its candidate. */
export const Outcome = z.object({
  /** `KEPT`, or the reason of the `Drop`. */
  result: z.string(),
  /** A sentence for the user, which is shown among the shortfalls. */
  message: z.string().optional(),
});
export type Outcome = z.infer<typeof Outcome>;

/** How a kind stores its journal. */
export interface JournalType<Entry extends Outcome> {
  format: StoredFormat<{ entries: Entry[] }>;
  /** Names the entry's candidate. An entry replaces an earlier one with the same key. */
  keyOf(entry: Entry): string;
}

/** An entry for a candidate that one string names. */
export const NamedEntry = Outcome.extend({ candidate: z.string() });
export type NamedEntry = z.infer<typeof NamedEntry>;

/** Serves any kind that needs to know no more of a candidate than its name. */
export const NAMED_CANDIDATES: JournalType<NamedEntry> = {
  format: new StoredFormat("make-journal", 1, z.object({ entries: z.array(NamedEntry) })),
  keyOf: ({ candidate }) => candidate,
};

/** Records what became of each candidate, so that a later command goes on from there and counts them all. */
export class Journal<Entry extends Outcome> {
  private readonly byKey = new Map<string, Entry>();

  private constructor(
    private readonly type: JournalType<Entry>,
    private readonly path: string,
    entries: Entry[],
  ) {
    for (const entry of entries) this.byKey.set(type.keyOf(entry), entry);
  }

  /**
   * `settings` are all that could change a candidate's result, so other settings have another journal. Units that run
   * concurrently must give different settings, because a journal has one writer.
   */
  static async open<Entry extends Outcome>(
    type: JournalType<Entry>,
    workDir: string,
    settings: unknown,
  ): Promise<Journal<Entry>> {
    const path = join(workDir, `journal-${digestOf(settings).slice(0, 12)}.json`);
    const stored = await type.format.readIfPresent(path);
    return new Journal(type, path, stored?.entries ?? []);
  }

  /** The entries, in the order in which their candidates were first tried. */
  get entries(): Entry[] {
    return [...this.byKey.values()];
  }

  /** Undefined if the candidate has not been tried. */
  resultOf(key: string): string | undefined {
    return this.byKey.get(key)?.result;
  }

  /** Call it after the kept tasks are in the suite, so that an interruption cannot lose one. */
  record(entries: Entry[]): Promise<void> {
    for (const entry of entries) this.byKey.set(this.type.keyOf(entry), entry);
    return this.type.format.write(this.path, { entries: this.entries });
  }

  /** `shortfalls` are this command's own. They follow the messages of the entries. */
  yield(shortfalls: string[] = []): Yield {
    const { entries } = this;
    const { [KEPT]: kept = 0, ...dropped } = countBy(entries, ({ result }) => result);
    const commonestFirst = Object.entries(dropped).sort(([, a], [, b]) => b - a);
    const messages = entries.flatMap(({ message }) => message ?? []);
    return {
      candidates: entries.length,
      kept,
      dropped: Object.fromEntries(commonestFirst),
      shortfalls: [...messages, ...shortfalls],
    };
  }
}
