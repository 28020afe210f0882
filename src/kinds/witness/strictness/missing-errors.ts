// A call that should throw and gives nothing has no value to get wrong in another way, so it is given one.
import type { Call } from "../../../execution/watching.js";
import { distinctBy, spreadSample } from "../../../support/collections.js";
import { passingRun } from "./changed-run.js";
import { type Comparison, keyOf } from "./comparison.js";
import type { WatchedRuns } from "./runs.js";

/** With fewer such calls, the test may rightly say of each that it is an error or at least something. */
const LEAST_CALLS = 3;
const CALLS_TRIED = 2;

/**
 * Has one of those calls return something while the others stay as they were, and returns the calls if the test passes.
 * A test that looks for an error fails on that, whether it wants all of the calls to throw or any one.
 */
export async function passedWithoutError(runs: WatchedRuns, comparison: Comparison): Promise<Call[] | undefined> {
  const { wrongResults, fixed } = comparison;
  const silent = wrongResults.filter((call) => call.kind === "empty" && fixed.hasKind({ ...call, kind: "threw" }));
  const distinct = distinctBy(silent, keyOf);
  if (distinct.length < LEAST_CALLS) return undefined;

  const tried = spreadSample(distinct, CALLS_TRIED);
  for (const call of tried) {
    const planned = { choice: new Map([[call, []]]), chooseMore: () => new Map() };
    const seen = await passingRun(runs, comparison, { ...planned, change: "opposite", way: "append" });
    const others = wrongResults.filter((other) => keyOf(other) !== keyOf(call));
    // If another wrong result is gone, the change has led the test around the bug, and the test is right to pass.
    if (!seen || !others.every(seen.hasResult)) return undefined;
  }
  return tried;
}
