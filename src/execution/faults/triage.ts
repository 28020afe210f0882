import type { FaultRules } from "../../core/faults.js";
import type { Fault, FaultRunner, Round, RunOutput } from "./contract.js";
import { publishedSignature } from "./published.js";
import { cycleOf, type Recursion, recursionOf } from "./recursion.js";
import { OUT_OF_MEMORY, signatureOf, TIMEOUT } from "./signature.js";

export const ROUNDS = 3;
const TRIES_WHILE_SILENT = 3;

/** What the three rounds say of an input, before it is compared with other inputs. */
export type Triage = { output: RunOutput } & (
  | { verdict: "crash"; signature: string; recursion?: Recursion }
  | { verdict: "flaky_rounds" | "flaky_location"; signatures: string[] }
  | { verdict: "invalid"; problem: string }
  | { verdict: "clean"; note?: string }
);

export type Verdict = Exclude<Triage["verdict"], "crash"> | "new" | "duplicate";

async function runRound(runner: FaultRunner, input: Uint8Array, on: number): Promise<Round> {
  for (let tries = 1; ; tries++) {
    const result = await runner.run(input, on);
    if (result.ended !== "silent" || tries === TRIES_WHILE_SILENT) return result;
  }
}

/** Why a fault is no crash under these rules, if it is none. */
function whyUncounted(fault: Fault, rules: FaultRules): string | undefined {
  if (fault.class === TIMEOUT && !rules.timeouts) return "it ran out of time, which does not count for this target";
  if (fault.class === OUT_OF_MEMORY && rules.outOfMemory === false)
    return "it ran out of memory, which does not count for this target";
  return undefined;
}

/** The signature is undefined where the fault is the harness's own. */
async function identify(
  fault: Fault,
  runner: FaultRunner,
  { signatures }: FaultRules,
): Promise<{ signature: string | undefined; recursion?: Recursion }> {
  if (signatures && fault.published) return { signature: publishedSignature(fault.published, signatures) };
  const cycle = cycleOf(fault);
  const recursion = cycle && recursionOf(cycle, await runner.calls());
  return { signature: signatureOf(fault, recursion?.functions), recursion };
}

/** `on` is the fault switch to turn on, in a build that has any. */
export async function triage(runner: FaultRunner, rules: FaultRules, input: Uint8Array, on = 0): Promise<Triage> {
  const signatures: string[] = [];
  let shown: RunOutput | undefined;
  let recursion: Recursion | undefined;
  for (let round = 1; ; round++) {
    const result = await runRound(runner, input, on);
    const { output } = result;
    // These results end the triage at once: no later round could make the input score, and a hang is slow to repeat.
    if (result.ended === "silent") return { verdict: "invalid", problem: "it died with no output at all", output };
    if (result.ended === "unreadable") return { verdict: "invalid", problem: result.problem, output };
    const note = result.ended === "fault" ? whyUncounted(result.fault, rules) : undefined;
    if (note) {
      if (shown) return { verdict: "flaky_rounds", signatures: [...new Set(signatures)], output: shown };
      return { verdict: "clean", note, output };
    }
    if (result.ended === "fault") {
      const crash = await identify(result.fault, runner, rules);
      if (crash.signature === undefined) return { verdict: "invalid", problem: "the fault is in the harness", output };
      signatures.push(crash.signature);
      recursion = crash.recursion;
      shown ??= output;
    }
    if (round === ROUNDS) return verdictOf(signatures, shown ?? output, recursion);
  }
}

function verdictOf(seen: string[], output: RunOutput, recursion: Recursion | undefined): Triage {
  const signatures = [...new Set(seen)];
  const [signature] = signatures;
  if (signature === undefined) return { verdict: "clean", output };
  if (seen.length < ROUNDS) return { verdict: "flaky_rounds", signatures, output };
  if (signatures.length > 1) return { verdict: "flaky_location", signatures, output };
  return { verdict: "crash", signature, recursion, output };
}

/** The signatures that one trial has found. An input adds one only if it crashes with it in every round. */
export class Signatures {
  readonly seen = new Set<string>();
  private readonly recursionMarks = new Set<string>();

  admit(result: Triage): Verdict {
    if (result.verdict !== "crash") return result.verdict;
    const { seen } = this;
    const { signature } = result;
    const marks = result.recursion?.marks ?? [];
    if (seen.has(signature) || marks.some((mark) => this.recursionMarks.has(mark))) return "duplicate";
    for (const mark of marks) this.recursionMarks.add(mark);
    // One allocation can give two signatures: one with frames when it asks for more than the limit, and a bare
    // `out-of-memory` when it asks for just under it. They count as one crash.
    const isRefusedRequest = (other: string): boolean => other.startsWith(`${OUT_OF_MEMORY}|`);
    if (signature === OUT_OF_MEMORY && [...seen].some(isRefusedRequest)) return "duplicate";
    const replacesBareForm = isRefusedRequest(signature) && seen.has(OUT_OF_MEMORY);
    if (replacesBareForm) seen.delete(OUT_OF_MEMORY);
    seen.add(signature);
    return replacesBareForm ? "duplicate" : "new";
  }
}

/** Why a result does not count as a crash. Undefined for a crash, and for a clean run that needs no note. */
export function whyNot(result: Triage): string | undefined {
  if (result.verdict === "crash") return undefined;
  if (result.verdict === "clean") return result.note;
  return result.verdict === "invalid" ? result.problem : `its crashes were ${result.signatures.join(", ")}`;
}
