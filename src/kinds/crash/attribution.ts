import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import type { Edits } from "../../execution/faults/contract.js";
import { isExhaustion, partsOf } from "../../execution/faults/signature.js";
import { withWarmRunner } from "../../execution/faults/subjects.js";
import { triage } from "../../execution/faults/triage.js";

export interface Crash {
  input: Uint8Array;
  signature: string;
}

/**
 * Whether a crash is gone from the code with `edits`. It is if the input runs clean there, or goes on to a fault in
 * another place. Any two builds differ a little in the time, memory and stack that they need, so an input that used up
 * one of those must run clean with half of each.
 */
export async function isStoppedBy(
  context: Context,
  target: Target,
  edits: Edits,
  { input, signature }: Crash,
): Promise<boolean> {
  const before = partsOf(signature);
  const halfLimits = isExhaustion(before.faultClass);
  const result = await withWarmRunner(context, target, edits, (runner, { rules }) => triage(runner, rules, input), {
    halfLimits,
  });
  // A run that timed out, or has no verdict, may have been on its way to the same fault.
  if (result.verdict === "clean") return result.note === undefined;
  if (result.verdict !== "crash") return false;
  const after = partsOf(result.signature);
  if (isExhaustion(after.faultClass)) return false;
  return !halfLimits && after.functions !== before.functions;
}
