import { existsSync } from "node:fs";
import { basename } from "node:path";
import { activity } from "../../../core/context.js";
import { throwIfCancelled } from "../../../support/errors.js";
import { seedFrom } from "../../../support/hash.js";
import { formatDuration } from "../../../support/units.js";
import { referencesIn } from "../../../targets/fixes/bundle.js";
import type { NamedInput } from "../../idle-inputs.js";
import { catchDrop } from "../../making/drop.js";
import { ofKnown } from "../footprint.js";
import type { Versions } from "../task.js";
import { CrashDrop, type CrashReason } from "./drop.js";
import { readInputs } from "./options.js";
import { type Proof, withProof } from "./proof.js";
import type { MakingState } from "./state.js";

const MAX_PROBLEMS_SHOWN = 5;
/** An exclusion may be lifted, so a bug that was dropped for this reason is looked at again. */
const EXCLUDED: CrashReason = "excluded";

/** The inputs that the target or the user offers as references. */
export function offeredReferences({ job, options }: MakingState): NamedInput[] {
  const inBundle = referencesIn(job.target.bundle);
  return readInputs(existsSync(inBundle) ? [inBundle, ...options.references] : options.references);
}

/** What fuzzing one version of the code found, which is a head start on the next version. */
export interface FuzzingFinds {
  corpus: Uint8Array[];
  crashing: Uint8Array[];
}

interface KnownBug {
  origin: "given" | "fixes";
  /** Names the bug in the journal and in messages. */
  label: string;
  versions: Versions;
}

/** Makes a task of the source as given, or of the code without one fix. Only the first may go without a reference. */
export async function makeKnown(
  state: MakingState,
  origin: KnownBug["origin"],
  versions: Versions,
  finds: FuzzingFinds,
): Promise<void> {
  const label = origin === "given" ? "as given" : `without ${versions.fixed[0]?.name}`;
  const result = state.journal.resultOf(label);
  const isSettled = result !== undefined && result !== EXCLUDED;
  if (isSettled || (await state.isMade(versions))) return;
  const drop = await catchDrop(CrashDrop, proveAndKeep(state, { origin, label, versions }, finds));
  if (drop) await state.drop([label], drop);
}

/** Throws `CrashDrop`. */
async function proveAndKeep(state: MakingState, bug: KnownBug, finds: FuzzingFinds): Promise<void> {
  const { context, target, excludes } = state.job;
  const { origin, label, versions } = bug;
  if (excludes && (await excludes(await ofKnown(target, state.source, versions))))
    throw new CrashDrop(EXCLUDED, `${label}, it has a part in an excluded task`);

  await withProof(context, target, versions, async (proof) => {
    const freePoints = await proof.whyTooEasy("empty");
    if (freePoints) throw new CrashDrop("too-easy", `${label}, ${freePoints}`);
    await findReferences(state, bug, proof, finds);
    if (proof.references.size === 0 && origin !== "given") {
      const fuzzed = `${formatDuration(state.options.time)} of fuzzing found no crash that the fix stops`;
      throw new CrashDrop("no-reference", `${label}, ${fuzzed}. Give a longer --time, or an input with --references`);
    }
    await state.keep([label], { origin }, versions, proof);
  });
}

/** Tries the offered inputs, then those that crashed other versions, and only then a fuzzer. */
async function findReferences(state: MakingState, bug: KnownBug, proof: Proof, finds: FuzzingFinds): Promise<void> {
  const problems: string[] = [];
  for (const { name, bytes } of offeredReferences(state)) {
    const check = await proof.consider(bytes);
    if ("problem" in check) problems.push(`${basename(name)} ${check.problem}`);
  }
  if (proof.references.size > 0) return;
  if (bug.origin === "given" && problems.length > 0) {
    const shown = problems.slice(0, MAX_PROBLEMS_SHOWN).join("; ");
    throw new CrashDrop("no-reference", `${bug.label}, no reference holds: ${shown}`);
  }
  for (const input of finds.crashing) {
    await proof.consider(input);
    if (proof.references.size > 0) return;
  }
  if (state.options.time > 0) await fuzzForReference(state, bug.label, proof, finds);
}

async function fuzzForReference(
  { job, options }: MakingState,
  label: string,
  proof: Proof,
  finds: FuzzingFinds,
): Promise<void> {
  const { context, target } = job;
  const found = new AbortController();
  await activity(context, `Fuzzing ${target.name} ${label}`, () =>
    proof.buggy.hunt({
      seed: seedFrom(options.seed, target.name, label),
      seconds: options.time,
      known: finds.corpus,
      signal: AbortSignal.any([context.signal, found.signal]),
      async onFind(input) {
        finds.corpus.push(input);
      },
      async onFault(input) {
        finds.crashing.push(input);
        await proof.consider(input);
        if (proof.references.size > 0) found.abort();
      },
    }),
  );
  throwIfCancelled(context.signal);
}
