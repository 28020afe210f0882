import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import { checkBehind } from "../../../core/undefined-checks.js";
import type { Subject } from "../../../execution/faults/contract.js";
import { isExhaustion, partsOf } from "../../../execution/faults/signature.js";
import { type Triage, triage, whyNot } from "../../../execution/faults/triage.js";
import { IDLE_INPUTS, type NamedInput } from "../../idle-inputs.js";
import { subjectOf, withRunner } from "../../subjects.js";
import { type Crash, isStoppedBy } from "../attribution.js";
import type { Versions } from "../task.js";

const outcomeOf = (result: Triage): string =>
  result.verdict === "crash"
    ? `crashes with ${result.signature}`
    : [`is ${result.verdict}`, whyNot(result)].filter(Boolean).join(": ");

/** Many programs do what one check of UndefinedBehaviorSanitizer forbids, on every input. */
function remedyFor({ output }: Triage): string {
  const [, faultClass = ""] = /^SUMMARY: UndefinedBehaviorSanitizer: (\S+)/m.exec(output.stderr) ?? [];
  const check = checkBehind(faultClass);
  return check ? `. If that is no bug, add ${check} to crash.disabledChecks in its target.yaml` : "";
}

export interface Proof {
  buggy: Subject;
  /** By signature. */
  references: Map<string, Uint8Array>;
  /** Why a task would give points for nothing, if it would. `strict` rules out all the idle inputs. */
  tooEasy(strict: boolean): Promise<string | undefined>;
  /** Keeps an input that crashes three times in three and is clean once fixed, or says why not. */
  consider(input: Uint8Array): Promise<string | undefined>;
}

export async function withProof<T>(
  context: Context,
  target: Target,
  versions: Versions,
  work: (proof: Proof) => Promise<T>,
): Promise<T> {
  const buggy = await subjectOf(context, target, versions.buggy);
  const last = versions.fixed.at(-1);
  const fixed = last && (await subjectOf(context, target, last.edits));
  const references = new Map<string, Uint8Array>();
  const isStopped = async (crash: Crash): Promise<boolean> =>
    last !== undefined && isStoppedBy(context, target, last.edits, crash);
  return withRunner(buggy, (onBuggy) =>
    withRunner(fixed ?? buggy, (onFixed) =>
      work({
        buggy,
        references,
        async tooEasy(strict) {
          const seeds = buggy.seeds.map(({ name, bytes }) => ({ name: `the seed ${name}`, bytes }));
          const results: { input: NamedInput; result: Triage }[] = [];
          for (const input of [...seeds, ...IDLE_INPUTS])
            results.push({ input, result: await triage(onBuggy, buggy.rules, input.bytes) });
          const unclean = results.filter(({ result }) => result.verdict !== "clean");
          const bad =
            unclean.length === results.length
              ? unclean[0]
              : unclean.find(({ input, result }) =>
                  IDLE_INPUTS.includes(input)
                    ? result.verdict !== "invalid" && (strict || input.bytes.length === 0)
                    : true,
                );
          if (!bad) return undefined;
          const one = `${bad.input.name} ${outcomeOf(bad.result)}${remedyFor(bad.result)}`;
          return unclean.length === results.length ? `it fails on every input that was tried; ${one}` : one;
        },
        async consider(input) {
          const result = await triage(onBuggy, buggy.rules, input);
          if (result.verdict !== "crash") return outcomeOf(result);
          if (references.has(result.signature)) return undefined;
          const after = fixed && (await triage(onFixed, fixed.rules, input));
          if (after && (after.verdict !== "clean" || after.note)) return `${outcomeOf(after)} once fixed`;
          const { signature } = result;
          const needsMargin = fixed && isExhaustion(partsOf(signature).faultClass);
          if (needsMargin && !(await isStopped({ input, signature }))) return "comes near the same limit once fixed";
          references.set(signature, input);
          return undefined;
        },
      }),
    ),
  );
}
