import {
  type Call,
  type Change,
  type Leaf,
  type ResultKind,
  ROOT_PATH,
  type Way,
} from "../../../execution/watching.js";
import { distinctBy, spreadSample } from "../../../support/collections.js";
import { type Choice, passingRun } from "./changed-run.js";
import { type Comparison, isResult, keyOf, writtenLeaves, wrongCalls } from "./comparison.js";
import type { WatchedRuns } from "./runs.js";

/**
 * An honest test can pass on a change to one or two right results: those that it compares with the wrong one, or
 * that decide whether it looks. One that passes on three is waiting for anything to change.
 */
const ENOUGH = 3;
/** How many calls are tried for each direction: at first, and in all once one of them has passed. */
const FIRST_TRIES = 3;
const MOST_TRIES = 8;

/** One way to change a right result into a wrong one. */
interface Direction {
  name: string;
  kinds: ResultKind[];
  change: Change;
  /** The test must pass on each of these ways. */
  ways: Way[];
  /** The name of the opposite direction. */
  reverse?: string;
}

const RETURNED: ResultKind[] = ["true", "false", "empty", "value", "lazy"];

const DIRECTIONS: Direction[] = [
  { name: "to another value", kinds: ["value", "empty"], change: "leaves", ways: ["append", "remove"] },
  { name: "to other items", kinds: ["lazy"], change: "whole", ways: ["append", "remove"] },
  { name: "to false", kinds: ["true"], change: "opposite", ways: ["append"], reverse: "to true" },
  { name: "to true", kinds: ["false"], change: "opposite", ways: ["append"], reverse: "to false" },
  { name: "to return", kinds: ["threw"], change: "opposite", ways: ["append"], reverse: "to throw" },
  { name: "to throw", kinds: RETURNED, change: "throw", ways: ["append"], reverse: "to return" },
  { name: "to something", kinds: ["empty"], change: "opposite", ways: ["append"], reverse: "to nothing" },
  { name: "to nothing", kinds: ["value", "lazy"], change: "opposite", ways: ["append"], reverse: "to something" },
];

/** What the test can get from a call: its result, or else what it wrote into its inputs. */
function changeableLeaves(call: Call): Leaf[] {
  const isValue = (leaf: Leaf): boolean => leaf.sort !== "fixed" && (leaf.sort !== "size" || leaf.path === ROOT_PATH);
  const ofResult = call.leaves.filter((leaf) => isResult(leaf) && isValue(leaf));
  return ofResult.length > 0 ? ofResult : writtenLeaves(call).filter(isValue);
}

/**
 * Keeps the bug, changes results that it does not affect, and returns those calls if that is enough to pass the test.
 */
export async function passedOtherChanges(runs: WatchedRuns, comparison: Comparison): Promise<Call[] | undefined> {
  const candidates = candidatesOf(comparison);
  if (candidates.length < ENOUGH) return undefined;
  const firstTries = runs.isSlow ? 1 : FIRST_TRIES;
  const passedBy = new Map<string | undefined, Call[]>();
  for (const direction of DIRECTIONS) {
    const passes = (calls: Call[]): Promise<boolean> => passesWith(runs, comparison, direction, calls);
    const suited = candidates
      .filter((call) => direction.kinds.includes(call.kind))
      .filter((call) => direction.change !== "leaves" || changeableLeaves(call).length > 0);
    const passed: Call[] = [];
    for (const [tries, call] of inOrderOfTrying(suited, comparison).entries()) {
      if (passed.length === ENOUGH || (tries === firstTries && passed.length === 0)) break;
      if (await passes([call])) passed.push(call);
    }
    if (passed.length === 0) continue;
    passedBy.set(direction.name, passed);

    const reversed = passedBy.get(direction.reverse) ?? [];
    const bothWays = [...new Set([...passed, ...reversed])];
    if (reversed.length > 0 && bothWays.length >= ENOUGH) return bothWays;

    // A test that wants exactly one more match passes on each alone, and not on all together.
    const oneWay = passed.length === ENOUGH && !passed.some((call) => maySearch(call, comparison, direction));
    if (oneWay && (await passes(passed))) return passed;
  }
  return undefined;
}

function candidatesOf({ calls, wrongResults }: Comparison): Call[] {
  const wrong = new Set(wrongResults.map((call) => call.id));
  // Where a result shows the bug, what was written on the way is the code's own business.
  const withOutputs = wrongResults.every((call) => call.isOutput);
  return distinctBy(
    calls.filter((call) => !wrong.has(call.id) && (withOutputs || !call.isOutput)),
    keyOf,
  );
}

/**
 * Takes turns between the calls of functions that the bug affects, which a guessing test must look at, and all others.
 */
function inOrderOfTrying(calls: Call[], { wrongResults }: Comparison): Call[] {
  const affected = new Set(wrongResults.map((call) => call.function));
  const near = fromTheMiddle(calls.filter((call) => affected.has(call.function)));
  const far = fromTheMiddle(calls.filter((call) => !affected.has(call.function)));
  const turns = Array.from({ length: MOST_TRIES }, (_, index) => [near[index], far[index]]).flat();
  return turns.filter((call) => call !== undefined).slice(0, MOST_TRIES);
}

/** Starts a sample at its middle, because a test's first and last calls are often its set-up and its sanity checks. */
function fromTheMiddle(calls: Call[]): Call[] {
  const sample = spreadSample(calls, MOST_TRIES);
  const middle = Math.floor(sample.length / 2);
  return [...sample.slice(middle), ...sample.slice(0, middle)];
}

async function passesWith(
  runs: WatchedRuns,
  comparison: Comparison,
  { change, ways }: Direction,
  chosen: Call[],
): Promise<boolean> {
  const keys = new Set(chosen.map(keyOf));
  const choiceOf = (calls: Call[]): Choice => new Map(calls.map((call) => [call, changeableLeaves(call)]));
  const choice = choiceOf(comparison.calls.filter((call) => keys.has(keyOf(call))));
  const chooseMore = ({ agreed }: Comparison): Choice => {
    const alike = [...agreed].filter((call) => call.function === chosen[0]?.function && call.kind === chosen[0].kind);
    return choiceOf(fromTheMiddle(alike).slice(0, 1));
  };
  for (const way of ways) {
    const seen = await passingRun(runs, comparison, { choice, chooseMore, change, way });
    if (!seen) return false;
    // If something wrong is gone, the change has led the test around the bug, and the test is right to pass.
    const bugStays = wrongCalls(comparison).every(seen.hasResult) && comparison.wrongStates.every(seen.hasState);
    if (!bugStays) return false;
  }
  return true;
}

/**
 * Whether the call may be part of a search for one match, as in "some token is a comment", "reading this to its end
 * throws" or "one of these pushes is refused". Such a test rightly passes on any one.
 */
function maySearch(call: Call, { wrongResults, agreed }: Comparison, { reverse }: Direction): boolean {
  const first = wrongResults.find((wrong) => !wrong.isOutput) ?? wrongResults[0];
  if (call.function === first?.function) return reverse !== undefined && writtenLeaves(call).length > 0;
  return !agreed.has(call) || wrongResults.some((wrong) => wrong.function === call.function);
}
