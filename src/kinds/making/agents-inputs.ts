import type { MakeJob } from "../../core/kind.js";

/** The inputs that agents handed in for this target, in the runs of `--after`. There are none without that flag. */
export async function agentsInputs({ earlier }: Pick<MakeJob, "earlier">): Promise<Uint8Array[]> {
  const inputs = (await earlier?.()) ?? [];
  return inputs.map(({ bytes }) => bytes);
}
