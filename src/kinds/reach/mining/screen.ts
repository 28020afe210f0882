import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import type { ProgramMap } from "../../../execution/coverage/program-map.js";
import { hitAny } from "../../../execution/coverage/results.js";
import { harnessTest, sourceLines } from "../../materials.js";
import { guessesAt } from "../guesses.js";
import { quoteBranch } from "../quote.js";
import type { Goal } from "./candidates.js";
import type { Prover } from "./proof.js";

/** Returns what gives a goal's wording for a brief, or the reason why it would not be a sound task. */
export function screener(
  context: Context,
  target: Target,
  map: ProgramMap,
  { startupCode }: { startupCode: boolean },
): (goal: Goal, prover: Prover) => Promise<ReturnType<typeof quoteBranch>> {
  const inHarness = harnessTest(target, map);
  return async ({ source, branch, direction }, prover) => {
    const raises = (raised: Uint8Array): boolean => branch.counters(direction).some((counter) => raised[counter]);
    if (inHarness(source.site)) return "in the harness";
    if (!startupCode && source.entries.some((counter) => prover.byEmptyInput[counter]))
      return "in a function that the empty input enters (see --startup-code)";
    if (!branch.observable) return "no counter shows the direction";
    if (raises(prover.given)) return "the empty input or a seed takes it";
    if (raises(prover.bySourceFile)) return "a file in the source takes it, and an agent could hand that in";
    if (raises(prover.byLiftedInput)) return "an input inside a test or a doc takes it";

    const wording = quoteBranch(await sourceLines(context, target, branch.site.file), branch);
    if (typeof wording === "string") return wording;
    for (const { name, bytes } of guessesAt(wording.condition)) {
      const result = await prover.pinned.tryRun(bytes);
      if (result && hitAny(result, branch.counters(direction))) return `${name} takes it`;
    }
    return wording;
  };
}
