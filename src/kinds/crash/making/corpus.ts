import { join } from "node:path";
import { activity } from "../../../core/context.js";
import type { Subject } from "../../../execution/faults/contract.js";
import { throwIfCancelled } from "../../../support/errors.js";
import { makeDir, writeAtomic } from "../../../support/files.js";
import { seedFrom, sha256 } from "../../../support/hash.js";
import { plural } from "../../../support/text.js";
import { readInputs, type Workshop } from "./workshop.js";

/** The inputs that show which code is reached: the user's, or a campaign's. No agent gets them. */
export async function guidingCorpus(shop: Workshop, subject: Subject, leads: Uint8Array[]): Promise<Uint8Array[]> {
  const { job, options, journal } = shop;
  const read = (paths: string[]): Uint8Array[] => readInputs(paths).map(({ bytes }) => bytes);
  if (options.corpus.length > 0) return read(options.corpus);

  const dir = await makeDir(join(job.workDir, `corpus-seed-${options.seed}`));
  const keep = (input: Uint8Array): Promise<void> => writeAtomic(join(dir, sha256(input)), input);
  if (journal.fuzzedSeconds < options.time) {
    for (const input of leads) await keep(input);
    const known = read([dir]);
    let count = known.length;
    await activity(job.context, `Fuzzing ${job.target.name}`, (update) =>
      subject.hunt({
        seed: seedFrom(options.seed, job.target.name, known.length),
        seconds: options.time,
        known,
        signal: job.context.signal,
        async onFind(input) {
          await keep(input);
          update(plural(++count, "input"));
        },
        async onFault() {},
      }),
    );
    throwIfCancelled(job.context.signal);
    journal.fuzzedSeconds = options.time;
    await shop.save();
  }
  return read([dir]);
}
