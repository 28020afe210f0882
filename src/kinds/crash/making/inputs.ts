// The inputs that injection is guided by, and those that it is screened against.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { activity } from "../../../core/context.js";
import type { Subject } from "../../../execution/faults/contract.js";
import { throwIfCancelled } from "../../../support/errors.js";
import { makeDir, writeAtomic } from "../../../support/files.js";
import { seedFrom, sha256 } from "../../../support/hash.js";
import { inParallel } from "../../../support/parallel.js";
import { plural } from "../../../support/text.js";
import { listInputs, MAX_INPUT_BYTES } from "../../../targets/inputs.js";
import { IDLE_INPUTS } from "../../idle-inputs.js";
import { liftedInputs } from "../../lifting/lift.js";
import { fromRoot } from "../view.js";
import { filesBesideSamples } from "./giveaways.js";
import type { Workshop } from "./workshop.js";

/**
 * - `given`: an agent has it for nothing. That is a seed, an idle input, a file that it is shown or an input in one, or
 *   an earlier agent's submission.
 * - `fuzzer`: a fresh campaign found it from the seeds alone, as an agent's own fuzzer would.
 * - `sample`: it comes from a file that no agent is shown: one of the project's tests, or of the user's corpus.
 * - `guide`: a campaign found it that started from the project's tests.
 */
export type InputOrigin = "given" | "fuzzer" | "sample" | "guide";

export interface TrialInput {
  origin: InputOrigin;
  /** The file that holds it, if it was lifted from the source or is in the corpus. */
  file?: string;
  read(): Uint8Array;
}

const inMemory = (origin: InputOrigin, bytes: Uint8Array): TrialInput => ({ origin, read: () => bytes });
const onDisk = (origin: InputOrigin, path: string): TrialInput => ({ origin, read: () => readFileSync(path) });

/** `leads` are what fuzzing other versions of the code has found. */
export async function gatherInputs(shop: Workshop, subject: Subject, leads: Uint8Array[]): Promise<TrialInput[]> {
  const { job, options } = shop;
  const shown = filesBesideSamples(subject, job.target);
  const shownPaths = new Set(shown.map(({ path }) => fromRoot(job.target, path)));
  const lifted = await liftedInputs(job.context, job.target);

  const guide = async (): Promise<TrialInput[]> => {
    if (options.corpus.length > 0)
      return listInputs(options.corpus).map(({ path }) => ({ ...onDisk("sample", path), file: path }));
    const start = [...lifted.map(({ bytes }) => bytes), ...shop.earlier, ...leads];
    const found = await campaign(shop, subject, { origin: "guide", start });
    return [...leads.map((bytes) => inMemory("guide", bytes)), ...found];
  };
  const screen = async (): Promise<TrialInput[]> =>
    options.easy ? [] : campaign(shop, subject, { origin: "fuzzer", start: [] });
  const fuzzed = await inParallel([guide, screen], job.jobs(), (work) => work());

  return [
    ...[...subject.seeds, ...IDLE_INPUTS].map(({ bytes }) => inMemory("given", bytes)),
    ...shop.earlier.map((bytes) => inMemory("given", bytes)),
    ...shown.filter(({ size }) => size <= MAX_INPUT_BYTES).map(({ host }) => onDisk("given", host)),
    ...lifted.map(({ bytes, file }) => ({ ...inMemory(shownPaths.has(file) ? "given" : "sample", bytes), file })),
    ...fuzzed.flat(),
  ];
}

const CAMPAIGNS = {
  guide: { folder: "corpus", purpose: "from its own tests", clock: "fuzzedSeconds" },
  fuzzer: { folder: "screen", purpose: "from its seeds", clock: "screenedSeconds" },
} as const;

/** Fuzzes once for the command's time. What it finds is kept in the suite, where no agent gets it. */
async function campaign(
  shop: Workshop,
  subject: Subject,
  { origin, start }: { origin: keyof typeof CAMPAIGNS; start: Uint8Array[] },
): Promise<TrialInput[]> {
  const { job, options, journal } = shop;
  const { folder, purpose, clock } = CAMPAIGNS[origin];
  const dir = await makeDir(join(job.workDir, `${folder}-seed-${options.seed}`));
  const found = (): TrialInput[] => listInputs([dir]).map(({ path }) => onDisk(origin, path));
  if ((journal[clock] ?? 0) >= options.time) return found();

  const before = found().map(({ read }) => read());
  let count = before.length;
  await activity(job.context, `Fuzzing ${job.target.name} ${purpose}`, (update) =>
    subject.explore({
      seed: seedFrom(options.seed, job.target.name, origin, before.length),
      seconds: options.time,
      known: [...start, ...before],
      signal: job.context.signal,
      async onFind(input) {
        await writeAtomic(join(dir, sha256(input)), input);
        update(plural(++count, "input"));
      },
    }),
  );
  throwIfCancelled(job.context.signal);
  journal[clock] = options.time;
  await shop.save();
  return found();
}
