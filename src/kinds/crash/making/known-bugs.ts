import { existsSync } from "node:fs";
import { basename } from "node:path";
import { activity } from "../../../core/context.js";
import { throwIfCancelled } from "../../../support/errors.js";
import { seedFrom } from "../../../support/hash.js";
import { formatDuration } from "../../../support/units.js";
import { referencesIn } from "../../../targets/fixes/bundle.js";
import type { NamedInput } from "../../idle-inputs.js";
import { ofKnown } from "../footprint.js";
import type { Versions } from "../task.js";
import { type Proof, withProof } from "./proof.js";
import { readInputs, type Workshop } from "./workshop.js";

export function offeredReferences({ job, options }: Workshop): NamedInput[] {
  const own = referencesIn(job.target.bundle);
  return readInputs([...(existsSync(own) ? [own] : []), ...options.references]);
}

/** What fuzzing one version found is a head start on the next. */
export interface Leads {
  corpus: Uint8Array[];
  faults: Uint8Array[];
}

/** Makes a task of the source as given, or of the code without one fix. Only the first may go without a reference. */
export async function makeKnown(
  shop: Workshop,
  origin: "given" | "fixes",
  versions: Versions,
  leads: Leads,
): Promise<void> {
  const { context, target } = shop.job;
  const label = origin === "given" ? "as given" : `without ${versions.fixed[0]?.name}`;
  if (shop.resultOf(label) || (await shop.isMade(versions))) return;
  if (shop.job.excludes && (await shop.job.excludes(await ofKnown(target, shop.source, versions))))
    return context.progress({ type: "note", text: `${target.name} ${label} has a part in an excluded task.` });
  await withProof(context, target, versions, async (proof) => {
    const easy = await proof.tooEasy(false);
    if (easy) return shop.drop(label, "too-easy", `${label}, ${easy}`);

    const offered = offeredReferences(shop);
    const problems: string[] = [];
    for (const { name, bytes } of offered) problems.push(`${basename(name)} ${await proof.consider(bytes)}`);
    if (origin === "given" && offered.length > 0 && proof.references.size === 0)
      return shop.drop(label, "no-reference", `${label}, no reference holds: ${problems.slice(0, 5).join("; ")}`);

    for (const input of leads.faults) if (proof.references.size === 0) await proof.consider(input);
    if (proof.references.size === 0 && shop.options.time > 0) await hunt(shop, label, proof, leads);
    if (proof.references.size > 0 || origin === "given") return shop.keep([label], { origin }, versions, proof);
    const fuzzed = `${formatDuration(shop.options.time)} of fuzzing found no crash that the fix stops`;
    return shop.drop(label, "no-reference", `${label}, ${fuzzed}. Give a longer --time, or an input with --references`);
  });
}

async function hunt({ job, options }: Workshop, label: string, proof: Proof, leads: Leads): Promise<void> {
  const { context, target } = job;
  const found = new AbortController();
  await activity(context, `Fuzzing ${target.name} ${label}`, () =>
    proof.buggy.hunt({
      seed: seedFrom(options.seed, target.name, label),
      seconds: options.time,
      known: leads.corpus,
      signal: AbortSignal.any([context.signal, found.signal]),
      async onFind(input) {
        leads.corpus.push(input);
      },
      async onFault(input) {
        leads.faults.push(input);
        await proof.consider(input);
        if (proof.references.size > 0) found.abort();
      },
    }),
  );
  throwIfCancelled(context.signal);
}
