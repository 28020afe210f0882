// The inputs that injection is guided by, and those that it is screened against.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { activity } from "../../../core/context.js";
import type { Subject } from "../../../execution/faults/contract.js";
import { throwIfCancelled } from "../../../support/errors.js";
import { makeDir, writeAtomic } from "../../../support/files.js";
import { digestOf, seedFrom, sha256 } from "../../../support/hash.js";
import { inParallel } from "../../../support/parallel.js";
import { StoredFormat } from "../../../support/stored.js";
import { plural } from "../../../support/text.js";
import { listInputs, MAX_INPUT_BYTES } from "../../../targets/inputs.js";
import { IDLE_INPUTS } from "../../idle-inputs.js";
import { liftedInputs } from "../../lifting/lift.js";
import { fromRoot } from "../view.js";
import { filesBesideSamples } from "./giveaways.js";
import { journalSettings } from "./journal.js";
import type { MakingState } from "./state.js";

/**
 * - `given`: an agent has it for nothing. That is a seed, an idle input, a file that it is shown or an input in one, or
 *   an earlier agent's submission.
 * - `fuzzer`: a fresh campaign found it from the seeds alone, as an agent's own fuzzer would.
 * - `sample`: it comes from a file that no agent is shown: one of the project's tests, or of the user's corpus.
 * - `guide`: a campaign found it that started from the project's tests.
 */
export type InputOrigin = "given" | "fuzzer" | "sample" | "guide";

export interface ScreeningInput {
  origin: InputOrigin;
  /** The file that holds it, if it was lifted from the source or is in the corpus. */
  file?: string;
  read(): Uint8Array;
}

const inMemory = (origin: InputOrigin, bytes: Uint8Array): ScreeningInput => ({ origin, read: () => bytes });
const onDisk = (origin: InputOrigin, path: string): ScreeningInput => ({ origin, read: () => readFileSync(path) });

/** `foundBefore` is what fuzzing other versions of the code has found. */
export async function gatherInputs(
  state: MakingState,
  subject: Subject,
  foundBefore: Uint8Array[],
): Promise<ScreeningInput[]> {
  const { job, options } = state;
  const shown = filesBesideSamples(subject, job.target);
  const shownPaths = new Set(shown.map(({ path }) => fromRoot(job.target, path)));
  const lifted = await liftedInputs(job.context, job.target);

  const guide = async (): Promise<ScreeningInput[]> => {
    if (options.corpus.length > 0)
      return listInputs(options.corpus).map(({ path }) => ({ ...onDisk("sample", path), file: path }));
    const start = [...lifted.map(({ bytes }) => bytes), ...state.byAgents, ...foundBefore];
    const found = await campaign(state, subject, { origin: "guide", start });
    return [...foundBefore.map((bytes) => inMemory("guide", bytes)), ...found];
  };
  const screen = async (): Promise<ScreeningInput[]> =>
    options.easy ? [] : campaign(state, subject, { origin: "fuzzer", start: [] });
  const fuzzed = await inParallel([guide, screen], job.jobs(), (work) => work());

  return [
    ...[...subject.seeds, ...IDLE_INPUTS].map(({ bytes }) => inMemory("given", bytes)),
    ...state.byAgents.map((bytes) => inMemory("given", bytes)),
    ...shown.filter(({ size }) => size <= MAX_INPUT_BYTES).map(({ host }) => onDisk("given", host)),
    ...lifted.map(({ bytes, file }) => ({ ...inMemory(shownPaths.has(file) ? "given" : "sample", bytes), file })),
    ...fuzzed.flat(),
  ];
}

const CAMPAIGNS = {
  guide: { folder: "corpus", purpose: "from its own tests" },
  fuzzer: { folder: "screen", purpose: "from its seeds" },
};

/** Such a file says that a campaign has run for its whole time. */
const finishedFormat = new StoredFormat("crash-campaign", 1, z.object({ seconds: z.number() }));

/** Fuzzes once for each journal. What it finds is kept in the suite, where no agent gets it. */
async function campaign(
  state: MakingState,
  subject: Subject,
  { origin, start }: { origin: keyof typeof CAMPAIGNS; start: Uint8Array[] },
): Promise<ScreeningInput[]> {
  const { job, options } = state;
  const { folder, purpose } = CAMPAIGNS[origin];
  const dir = await makeDir(join(job.workDir, `${folder}-seed-${options.seed}`));
  const found = (): ScreeningInput[] => listInputs([dir]).map(({ path }) => onDisk(origin, path));
  const settings = digestOf(journalSettings(options, state.byAgents)).slice(0, 12);
  const finishedFile = join(job.workDir, `${folder}-finished-${settings}.json`);
  if (options.time === 0 || (await finishedFormat.readIfPresent(finishedFile))) return found();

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
        count++;
        update(plural(count, "input"));
      },
    }),
  );
  throwIfCancelled(job.context.signal);
  await finishedFormat.write(finishedFile, { seconds: options.time });
  return found();
}
