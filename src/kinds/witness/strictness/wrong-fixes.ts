import type { Call, Change, Way } from "../../../execution/watching.js";
import { distinctBy, spreadSample } from "../../../support/collections.js";
import { type Comparison, keptWrongResults } from "./comparison.js";
import type { WatchedRuns } from "./runs.js";

/** How many calls of each sort are tried. */
const MOST = { results: 3, outputs: 2, lazy: 2, states: 2 };

/**
 * A weak test may pass on one or two of these by luck, as `x > 0` does when x grows. A test that passes on all three
 * takes anything but what it saw.
 */
const WAYS: Way[] = ["append", "remove", "prepend"];

interface WrongFix {
  call: Call;
  change: Change;
}

/**
 * Replaces a wrong result by others that are as wrong, and returns the call if the test passes on all of them.
 * True, false, nothing and the type of an error are never replaced: to deny one of those is to say something.
 */
export async function passedWrongFix(runs: WatchedRuns, comparison: Comparison): Promise<Call | undefined> {
  for (const fix of wrongFixes(comparison)) if (await passesEveryWay(runs, comparison, fix)) return fix.call;
  return undefined;
}

function wrongFixes({ calls, wrongResults, wrongStates }: Comparison): WrongFix[] {
  // The last is the likeliest to be what the test looks at.
  const sample = (some: Call[], most: number): Call[] =>
    spreadSample(
      distinctBy(some.toReversed(), (call) => `${call.function} ${call.result} ${call.state}`),
      most,
    );
  const changeable = wrongResults.filter((call) => call.kind === "value" || call.kind === "threw");
  const results = changeable.filter((call) => !call.isOutput);
  const outputs = changeable.filter((call) => call.isOutput);
  // Nothing shows whether a lazy result is wrong.
  const lazy = calls.filter((call) => call.kind === "lazy" && !call.isOutput);
  const values = [...sample(results, MOST.results), ...sample(outputs, MOST.outputs), ...sample(lazy, MOST.lazy)];
  return [
    ...values.map((call): WrongFix => ({ call, change: "whole" })),
    ...values.filter((call) => call.kind !== "threw").map((call): WrongFix => ({ call, change: "parts" })),
    ...sample(wrongStates, MOST.states).map((call): WrongFix => ({ call, change: "state" })),
  ];
}

async function passesEveryWay(runs: WatchedRuns, comparison: Comparison, fix: WrongFix): Promise<boolean> {
  const changed = comparison.calls.filter((call) => changesAlike(call, fix));
  const passes = async (way: Way): Promise<boolean> => {
    const watch = { calls: changed.map((call) => call.id), change: fix.change, way };
    const { result, calls } = await runs.run("buggy", watch);
    return result === "passed" && keptWrongResults(comparison, changed, calls);
  };
  for (const way of WAYS) if (!(await passes(way))) return false;
  // Wrapping a promise delays it, which alone can hide a missing `await`.
  return fix.call.kind !== "lazy" || !(await passes("wrap"));
}

/** A test may rightly say that two results differ. Those that might be compared are changed alike, and so stay equal. */
function changesAlike(other: Call, { call, change }: WrongFix): boolean {
  const sameFunction = other.function === call.function;
  if (change === "state") return sameFunction;
  if (other.kind !== call.kind) return false;
  if (call.kind === "lazy") return sameFunction;
  return other.result === call.result || (change === "parts" && sameFunction);
}
