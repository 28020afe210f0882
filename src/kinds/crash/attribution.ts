import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import type { Edits, FaultRunner, Subject } from "../../execution/faults/contract.js";
import { isExhaustion, partsOf, TIMEOUT } from "../../execution/faults/signature.js";
import { type Triage, triage } from "../../execution/faults/triage.js";
import { subjectOf, withRunner, withWarmRunner } from "../subjects.js";
import type { Versions } from "./task.js";

export interface Crash {
  input: Uint8Array;
  signature: string;
}

/**
 * Whether a crash is gone from the code with `edits`. It is gone if the input runs clean there, or goes on to a fault
 * in another place. Any two builds differ a little in the time, memory and stack that they need, so an input that used
 * up one of those must run clean with half of each.
 */
export async function isStoppedBy(
  context: Context,
  target: Target,
  edits: Edits,
  { input, signature }: Crash,
): Promise<boolean> {
  const before = partsOf(signature);
  const halfLimits = isExhaustion(before.faultClass);
  const run = (runner: FaultRunner, { rules }: Subject): Promise<Triage> => triage(runner, rules, input);
  const result = await withWarmRunner(context, target, edits, run, { halfLimits });
  // A run that timed out, or has no verdict, may have been on its way to the same fault.
  if (result.verdict === "clean") return result.note === undefined;
  if (result.verdict !== "crash") return false;
  const after = partsOf(result.signature);
  if (isExhaustion(after.faultClass)) return false;
  return !halfLimits && after.functions !== before.functions;
}

/**
 * Returns the faults that may be behind a crash, numbered from 1 as their fixes are. Without a switched version, that
 * is all of them. A fault that never changes what the run does is left out. Where several remain, each is tried alone:
 * one that gives the same crash is the answer, and otherwise those that give any crash are preferred.
 */
export async function switchesBehind(
  context: Context,
  target: Target,
  { switched, fixed }: Versions,
  { input, signature }: Crash,
): Promise<number[]> {
  const all = fixed.map((_, index) => index + 1);
  if (!switched) return all;
  const subject = await subjectOf(context, target, switched);
  // The runner is a new one, because a warm runner's screening may depend on earlier inputs.
  return withRunner(subject, async (runner) => {
    const { fault, triggered } = await runner.screen(input, 0);
    const acting = fault === TIMEOUT ? all : triggered;
    if (acting.length <= 1) return acting;

    const crashWith = async (on: number): Promise<string | undefined> => {
      const result = await triage(runner, subject.rules, input, on);
      return result.verdict === "crash" ? result.signature : undefined;
    };
    const withoutAny = await crashWith(0);
    const crashing: number[] = [];
    for (const on of acting) {
      const own = await crashWith(on);
      if (own === undefined || own === withoutAny) continue;
      if (own === signature) return [on];
      crashing.push(on);
    }
    return crashing.length > 0 ? crashing : acting;
  });
}
