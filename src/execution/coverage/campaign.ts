import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import { compareText } from "../../support/collections.js";
import { BranchmarkError, Interrupted } from "../../support/errors.js";
import { makeDir, statIfPresent } from "../../support/files.js";
import { seedFrom, sha256 } from "../../support/hash.js";
import { StoredFormat } from "../../support/stored.js";
import { plural } from "../../support/text.js";
import { formatDuration } from "../../support/units.js";
import { Sha256 } from "../../support/validation.js";
import { listInputs } from "../../targets/inputs.js";
import type { Fuzzer } from "./contract.js";

/** The inputs that a fuzzer kept, in the order it found them. */
export interface Campaign {
  seconds: number;
  inputs: { path: string; seconds: number }[];
}

const Journal = z.object({ seconds: z.number(), finds: z.array(z.object({ input: Sha256, seconds: z.number() })) });
const journalFormat = new StoredFormat("campaign", 1, Journal);
const JOURNAL = "campaign.json";

/** A long campaign's journal is long too, so it is written less often. */
const SAVES_PER_CAMPAIGN = 300;
const MIN_SAVE_SECONDS = 1;
const MAX_SAVE_SECONDS = 60;

export interface CampaignJob {
  dir: string;
  label: string;
  fuzzer: Fuzzer;
  seed: number;
  seconds: number;
  /** More inputs to start from than the target's seeds. */
  start?: Uint8Array[];
}

/** Fuzzes until the campaign in `dir` is `seconds` long. It keeps what it finds as it goes, and goes on from there. */
export async function runCampaign(
  context: Context,
  { dir, label, fuzzer, seed, seconds, start = [] }: CampaignJob,
): Promise<void> {
  const journal = (await journalFormat.readIfPresent(join(dir, JOURNAL))) ?? { seconds: 0, finds: [] };
  const before = journal.seconds;
  if (before >= seconds) return;
  await fuzzer.prepare(context);
  const inputs = await makeDir(join(dir, "inputs"));
  const saveEvery = Math.min(MAX_SAVE_SECONDS, Math.max(MIN_SAVE_SECONDS, seconds / SAVES_PER_CAMPAIGN));
  let savedAt = before;

  await activity(context, `Fuzzing ${label}`, (update) =>
    fuzzer.fuzz(context, {
      seed: seedFrom(seed, before),
      seconds: seconds - before,
      known: [...start, ...journal.finds.map(({ input }) => readFileSync(join(inputs, input)))],
      signal: context.signal,
      async onProgress(finds, elapsed) {
        for (const find of finds) {
          const input = sha256(find.bytes);
          await writeFile(join(inputs, input), find.bytes);
          journal.finds.push({ input, seconds: Number((before + find.seconds).toFixed(3)) });
        }
        journal.seconds = elapsed >= seconds - before ? seconds : before + elapsed;
        const progress = `${formatDuration(Math.floor(journal.seconds))} of ${formatDuration(seconds)}`;
        update(`${progress}, ${plural(journal.finds.length, "input")}`);
        if (journal.seconds - savedAt < saveEvery) return;
        savedAt = journal.seconds;
        await journalFormat.write(join(dir, JOURNAL), journal);
      },
    }),
  ).finally(() => journalFormat.write(join(dir, JOURNAL), journal));
  if (!context.signal.aborted) return;
  context.progress({
    type: "note",
    text: `${label}: kept ${plural(journal.finds.length, "input")} from ${formatDuration(journal.seconds)} of fuzzing`,
  });
  throw new Interrupted("Interrupted.");
}

/** Reads the first `seconds` of a campaign that `runCampaign` stored. */
export async function readCampaign(dir: string, seconds: number): Promise<Campaign> {
  const { finds } = await journalFormat.read(join(dir, JOURNAL));
  const inputs = finds
    .filter((find) => find.seconds <= seconds)
    .map((find) => ({ path: join(dir, "inputs", find.input), seconds: find.seconds }));
  return { seconds, inputs: inputs.sort((a, b) => a.seconds - b.seconds) };
}

/** Reads all that a stored campaign has found. Undefined if it has not begun. */
export async function readCampaignSoFar(dir: string): Promise<Campaign | undefined> {
  const journal = await journalFormat.readIfPresent(join(dir, JOURNAL));
  return journal && readCampaign(dir, journal.seconds);
}

/**
 * Reads another fuzzer's corpus as a campaign. AFL++ writes the time into each name; otherwise the files' own times
 * give the order, and among files of one age the smaller come first.
 */
export async function readCorpus(dir: string, seconds?: number): Promise<Campaign> {
  let queue = dir;
  for (const inner of ["default/queue", "queue"])
    if (await statIfPresent(join(dir, inner, "../fuzzer_stats"))) queue = join(dir, inner);
  const files = listInputs([queue]);
  if (files.length === 0) throw new BranchmarkError(`The corpus ${dir} holds no inputs.`);
  const stamps = files.map(({ path }) => /^id[:_].*,time[:_](\d+)/.exec(basename(path))?.[1]);
  const stamped = stamps.every((stamp) => stamp !== undefined);
  const oldest = files.reduce((least, file) => Math.min(least, file.modifiedMs), Number.POSITIVE_INFINITY);
  const inputs = files
    .map(({ path, size, modifiedMs }, index) => ({
      path,
      size,
      seconds: Math.round(stamped ? Number(stamps[index]) : modifiedMs - oldest) / 1000,
    }))
    .sort((a, b) => a.seconds - b.seconds || a.size - b.size || compareText(a.path, b.path));
  const length = seconds ?? inputs.at(-1)?.seconds ?? 0;
  return { seconds: length, inputs: inputs.filter((input) => input.seconds <= length) };
}
