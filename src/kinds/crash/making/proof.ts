import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import { checkBehind } from "../../../core/undefined-checks.js";
import type { FaultRunner, Subject } from "../../../execution/faults/contract.js";
import { isExhaustion, partsOf } from "../../../execution/faults/signature.js";
import { type Triage, triage, whyNot } from "../../../execution/faults/triage.js";
import { IDLE_INPUTS, type NamedInput } from "../../idle-inputs.js";
import { subjectOf, withRunner } from "../../subjects.js";
import { isStoppedBy } from "../attribution.js";
import type { Versions } from "../task.js";

/** Either the crash that an input proves, or why it is no reference, as in "is clean". */
type ReferenceCheck = { signature: string } | { problem: string };

/** Which of the idle inputs must not crash the code: the empty one, or all of them. */
type IdleInputs = "empty" | "all";

/** Gathers the references of one task, on builds of its own code. */
export interface Proof {
  buggy: Subject;
  /** The first input that proved each signature. */
  references: Map<string, Uint8Array>;
  /** Says why the task would give points for nothing, if it would. */
  whyTooEasy(mustBeClean: IdleInputs): Promise<string | undefined>;
  /** Checks an input, and keeps it if it is a reference with a new signature. */
  consider(input: Uint8Array): Promise<ReferenceCheck>;
}

function outcomeOf(result: Triage): string {
  if (result.verdict === "crash") return `crashes with ${result.signature}`;
  const why = whyNot(result);
  return why ? `is ${result.verdict}: ${why}` : `is ${result.verdict}`;
}

/**
 * A reference crashes the buggy code in every round, and is clean on the fixed code. `runFixed` is given the crash's
 * signature, and may answer undefined where there is nothing to check.
 */
export async function checkReference(
  onBuggy: Triage,
  runFixed: (signature: string) => Promise<Triage | undefined>,
): Promise<ReferenceCheck> {
  if (onBuggy.verdict !== "crash") return { problem: outcomeOf(onBuggy) };
  const onFixed = await runFixed(onBuggy.signature);
  if (onFixed && (onFixed.verdict !== "clean" || onFixed.note)) return { problem: `${outcomeOf(onFixed)} once fixed` };
  return { signature: onBuggy.signature };
}

export async function withProof<T>(
  context: Context,
  target: Target,
  versions: Versions,
  work: (proof: Proof) => Promise<T>,
): Promise<T> {
  const buggy = await subjectOf(context, target, versions.buggy);
  const fixedEdits = versions.fixed.at(-1)?.edits;
  const fixed = fixedEdits && (await subjectOf(context, target, fixedEdits));
  const references = new Map<string, Uint8Array>();

  const proofWith = (buggyRunner: FaultRunner, fixedRunner: FaultRunner): Proof => ({
    buggy,
    references,
    whyTooEasy: (mustBeClean) => whyTooEasy(buggy, buggyRunner, mustBeClean),
    async consider(input) {
      const runFixed = async (signature: string): Promise<Triage | undefined> =>
        fixed && !references.has(signature) ? triage(fixedRunner, fixed.rules, input) : undefined;
      const check = await checkReference(await triage(buggyRunner, buggy.rules, input), runFixed);
      if ("problem" in check || references.has(check.signature)) return check;
      const { signature } = check;
      const needsMargin = fixedEdits !== undefined && isExhaustion(partsOf(signature).faultClass);
      if (needsMargin && !(await isStoppedBy(context, target, fixedEdits, { input, signature })))
        return { problem: "comes near the same limit once fixed" };
      references.set(signature, input);
      return check;
    },
  });
  return withRunner(buggy, (buggyRunner) =>
    withRunner(fixed ?? buggy, (fixedRunner) => work(proofWith(buggyRunner, fixedRunner))),
  );
}

interface UncleanRun {
  input: NamedInput;
  result: Triage;
}

async function whyTooEasy(buggy: Subject, runner: FaultRunner, mustBeClean: IdleInputs): Promise<string | undefined> {
  const seeds: NamedInput[] = buggy.seeds.map(({ name, bytes }) => ({ name: `the seed ${name}`, bytes }));
  const inputs: NamedInput[] = [...seeds, ...IDLE_INPUTS];
  const unclean: UncleanRun[] = [];
  for (const input of inputs) {
    const result = await triage(runner, buggy.rules, input.bytes);
    if (result.verdict !== "clean") unclean.push({ input, result });
  }
  const [first] = unclean;
  if (first && unclean.length === inputs.length) return `it fails on every input that was tried; ${describe(first)}`;

  const isForbidden = ({ input, result }: UncleanRun): boolean => {
    if (seeds.includes(input)) return true;
    return result.verdict !== "invalid" && (mustBeClean === "all" || input.bytes.length === 0);
  };
  const forbidden = unclean.find(isForbidden);
  return forbidden && describe(forbidden);
}

const describe = ({ input, result }: UncleanRun): string => `${input.name} ${outcomeOf(result)}${remedyFor(result)}`;

/** Many programs do what one check of UndefinedBehaviorSanitizer forbids, on every input. */
function remedyFor({ output }: Triage): string {
  const [, faultClass = ""] = /^SUMMARY: UndefinedBehaviorSanitizer: (\S+)/m.exec(output.stderr) ?? [];
  const check = checkBehind(faultClass);
  return check ? `. If that is no bug, add ${check} to crash.disabledChecks in its target.yaml` : "";
}
