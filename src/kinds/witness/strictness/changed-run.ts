import { type Call, type Leaf, leafId, type Watch } from "../../../execution/watching.js";
import { type Comparison, compare, Recording } from "./comparison.js";
import type { WatchedRuns } from "./runs.js";

/** How often a change is carried on to the calls of a later assertion. */
const MOST_EXTENSIONS = 4;

/** The calls to change, each with the leaves to change in it. */
export type Choice = Map<Call, Leaf[]>;

export interface PlannedChange extends Pick<Watch, "change" | "way"> {
  choice: Choice;
  /** Makes a similar choice among calls that the test had not reached before. */
  chooseMore(later: Comparison): Choice;
}

/**
 * Runs the buggy twin with a change, and returns its calls if the test passes. A test stops at its first failure, so
 * a test with two "is not" assertions gets past the first and fails at the second. The change is then extended to the
 * calls of the second.
 */
export async function passingRun(
  runs: WatchedRuns,
  comparison: Comparison,
  { choice, chooseMore, change, way }: PlannedChange,
): Promise<Recording | undefined> {
  const changed = new Map(choice);
  const known = new Set(comparison.madeIds);
  for (let extensions = 0; extensions <= MOST_EXTENSIONS; extensions++) {
    const ids = [...changed.keys()].map((call) => call.id);
    const leaves = [...changed].flatMap(([call, own]) => own.map((leaf) => leafId(call, leaf)));
    const { result, calls } = await runs.run("buggy", { calls: ids, leaves, change, way });
    if (result === "passed") return new Recording(calls);
    const later = calls.filter((call) => !known.has(call.id));
    const more = chooseMore(compare(later, later, comparison.fixed));
    if (more.size === 0) return undefined;
    for (const call of later) known.add(call.id);
    for (const [call, own] of more) changed.set(call, own);
  }
  return undefined;
}
