import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import type { ProgramMap } from "../../../execution/coverage/program-map.js";
import { hitAny } from "../../../execution/coverage/results.js";
import { harnessTest, sourceLines } from "../../materials.js";
import { guessesAt } from "../guesses.js";
import { quoteBranch } from "../quote.js";
import type { ReachTask } from "../task.js";
import type { Goal } from "./candidates.js";
import { ReachDrop } from "./drop.js";
import type { Prover } from "./proof.js";

/** How a brief names a branch. */
export type Wording = Pick<ReachTask, "condition" | "branchType">;

/** Gives a goal's wording, or throws `ReachDrop` if the goal would not be a sound task. */
export type Screen = (goal: Goal, prover: Prover) => Promise<Wording>;

export function screener(
  context: Context,
  target: Target,
  map: ProgramMap,
  { startupCode }: { startupCode: boolean },
): Screen {
  const inHarness = harnessTest(target, map);
  return async ({ source, branch, direction }, prover) => {
    if (inHarness(source.site)) throw new ReachDrop("in-harness", "in the harness");
    if (!startupCode && source.entries.some((counter) => prover.byEmptyInput[counter]))
      throw new ReachDrop("startup-code", "in a function that the empty input enters (see --startup-code)");
    if (!branch.observable) throw new ReachDrop("no-counter", "no counter shows the direction");

    const counters = branch.counters(direction);
    const isTakenBy = (raised: Uint8Array): boolean => counters.some((counter) => raised[counter]);
    if (isTakenBy(prover.given)) throw new ReachDrop("seed-takes", "the empty input or a seed takes it");
    if (isTakenBy(prover.bySourceFile))
      throw new ReachDrop("file-takes", "a file in the source takes it, and an agent could hand that in");
    if (isTakenBy(prover.byLiftedInput)) throw new ReachDrop("test-takes", "an input inside a test or a doc takes it");

    const wording = quoteBranch(await sourceLines(context, target, branch.site.file), branch);
    if (typeof wording === "string") throw new ReachDrop("unquotable", wording);
    for (const { name, bytes } of guessesAt(wording.condition)) {
      const result = await prover.pinned.tryRun(bytes);
      if (result && hitAny(result, counters)) throw new ReachDrop("guess-takes", `${name} takes it`);
    }
    return wording;
  };
}
