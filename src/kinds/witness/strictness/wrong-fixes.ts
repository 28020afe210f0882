import { type Call, type Leaf, ROOT_PATH, type Way } from "../../../execution/watching.js";
import { spreadSample } from "../../../support/collections.js";
import { digestOf } from "../../../support/hash.js";
import { type Choice, type PlannedChange, passingRun } from "./changed-run.js";
import { type Comparison, contentOf, isBefore, isResult, wrongCalls } from "./comparison.js";
import type { WatchedRuns } from "./runs.js";

/** How many calls are tried one by one. */
const MOST_WRONG_CALLS = 3;
const MOST_LAZY_CALLS = 2;

/**
 * Each family names some sorts of leaf and three ways to change them. A weak test may pass on one or two of the ways by
 * luck, as `x > 0` does when x grows. A test that passes on all three accepts anything but what it saw.
 */
const GROW_AND_SHRINK: Way[] = ["append", "remove", "prepend"];
const FAMILIES: { sorts: string[]; ways: Way[] }[] = [
  { sorts: ["number", "text", "phrase"], ways: GROW_AND_SHRINK },
  { sorts: ["size"], ways: GROW_AND_SHRINK },
  // These ways are for a test that first parses the text, or checks its length.
  { sorts: ["phrase"], ways: ["first", "last", "middle"] },
];

/** A test compares objects through these, so their result is its own conclusion. */
const EQUALITY = /\.(__eq__|__ne__|equals|Equals?)$/;

/** Replaces wrong values by others that are as wrong, and returns their calls if the test passes on all of them. */
export async function passedWrongFix(runs: WatchedRuns, comparison: Comparison): Promise<Call[] | undefined> {
  for (const { sorts, ways } of FAMILIES) {
    for (const choose of CHOOSERS) {
      const chooseMore = (later: Comparison): Choice => new Map(choose(later, sorts).flatMap((choice) => [...choice]));
      for (const choice of choose(comparison, sorts)) {
        const planned = { change: "leaves", choice: withEqualLeaves(choice, comparison), chooseMore } as const;
        if (await passesEachWay(runs, comparison, planned, ways)) return [...choice.keys()];
      }
    }
  }
  return passedWithLazyResults(runs, comparison);
}

const CHOOSERS = [wrongLeafChoices, wholeResultChoices];

/** All the wrong leaves together, and then those of single calls, since a change to one call can break the next. */
function wrongLeafChoices({ calls, wrongLeaves }: Comparison, sorts: string[]): Choice[] {
  const all = deniable(calls, (leaf) => wrongLeaves.has(leaf) && !isBefore(leaf) && sorts.includes(leaf.sort));
  const singles = spreadSample([...all].toReversed(), MOST_WRONG_CALLS).map((entry) => new Map([entry]));
  return all.size > 1 ? [all, ...singles] : singles;
}

/**
 * What is wrong in a result may be only a boolean or an empty value in it, which has no other wrong value. So this
 * changes the right leaves of the last wrong result instead.
 */
function wholeResultChoices({ wrongResults, wrongLeaves }: Comparison, sorts: string[]): Choice[] {
  const isRight = (leaf: Leaf): boolean => isResult(leaf) && !wrongLeaves.has(leaf) && sorts.includes(leaf.sort);
  return [...deniable(wrongResults, isRight)].slice(-1).map((entry) => new Map([entry]));
}

/** Chooses the wanted leaves that a test could be asserting "is not" about without saying anything true. */
function deniable(calls: Call[], isWanted: (leaf: Leaf) => boolean): Choice {
  const choice: Choice = new Map();
  for (const call of calls) {
    const wanted = call.leaves.filter(isWanted);
    const leaves = wanted.length > 0 ? withoutCopies(call, wanted) : [];
    if (leaves.length > 0) choice.set(call, leaves);
  }
  return choice;
}

/**
 * Leaves out the values that the call was given, or left as they were. A test that asserts "is not" about one of those
 * does say something: that the call must change it.
 */
function withoutCopies(call: Call, leaves: Leaf[]): Leaf[] {
  const given = call.leaves.filter(isBefore);
  const values = new Set(given.map((leaf) => leaf.value));
  const inner = given.filter((leaf) => leaf.path !== ROOT_PATH || leaf.sort === "size" || leaf.slot === "before1");
  const places = new Set(inner.map((leaf) => `${leaf.path} ${leaf.value}`));
  // Small numbers are often equal by chance, so they count only in the same place, or as the first argument.
  const isCopy = (leaf: Leaf): boolean => {
    const isNumeric = leaf.sort === "number" || leaf.sort === "size";
    return isNumeric ? places.has(`${leaf.path} ${leaf.value}`) : values.has(leaf.value);
  };
  // An argument without parts cannot be changed for the test.
  const isBareInput = (leaf: Leaf): boolean => !isResult(leaf) && leaf.path === ROOT_PATH && leaf.sort === "number";
  return leaves.filter((leaf) => !isCopy(leaf) && !isBareInput(leaf));
}

/** A test may rightly say that two results differ. Those that it might compare are changed alike, and so stay equal. */
function withEqualLeaves(choice: Choice, { calls }: Comparison): Choice {
  const results = new Map(calls.map((call) => [call, digestOf(contentOf(call, isResult))]));
  // A leaf is like another in the same place of a call of the same function, or of an equal result.
  const keysOf = (call: Call, leaf: Leaf): string[] => {
    const owners = isResult(leaf) ? [call.function, results.get(call)] : [call.function];
    return owners.map((owner) => `${owner} ${leaf.slot} ${leaf.path} ${leaf.value}`);
  };
  const chosen = new Set([...choice].flatMap(([call, leaves]) => leaves.flatMap((leaf) => keysOf(call, leaf))));
  const changed: Choice = new Map();
  for (const call of calls) {
    const alike = call.leaves.filter((leaf) => keysOf(call, leaf).some((key) => chosen.has(key)));
    if (alike.length > 0) changed.set(call, alike);
  }
  return changed;
}

/** Nothing shows whether a lazy result is wrong, so a few are changed in case they are. */
async function passedWithLazyResults(runs: WatchedRuns, comparison: Comparison): Promise<Call[] | undefined> {
  const lazy = comparison.calls.filter((call) => call.kind === "lazy" && !call.isOutput);
  const functions = [...new Set(lazy.toReversed().map((call) => call.function))];
  for (const name of spreadSample(functions, MOST_LAZY_CALLS)) {
    const chooseMore = ({ calls }: Comparison): Choice =>
      new Map(calls.filter((call) => call.kind === "lazy" && call.function === name).map((call) => [call, []]));
    const planned = { change: "whole", choice: chooseMore(comparison), chooseMore } as const;
    const passes = (ways: Way[]): Promise<boolean> => passesEachWay(runs, comparison, planned, ways);
    // Wrapping a promise delays it, which alone can hide a missing `await`.
    if ((await passes(GROW_AND_SHRINK)) && !(await passes(["wrap"]))) return [...planned.choice.keys()];
  }
  return undefined;
}

async function passesEachWay(
  runs: WatchedRuns,
  comparison: Comparison,
  planned: Omit<PlannedChange, "way">,
  ways: Way[],
): Promise<boolean> {
  const { choice } = planned;
  const needed = wrongCalls(comparison).filter((call) => choice.has(call) || !EQUALITY.test(call.function));
  for (const way of ways) {
    const seen = await passingRun(runs, comparison, { ...planned, way });
    if (!seen) return false;
    // If another wrong result is gone, the change has led the test around the bug, and the test is right to pass.
    const bugStays = needed.every((call) => (choice.has(call) ? seen.hasKind(call) : seen.hasResult(call)));
    if (!bugStays) return false;
  }
  return true;
}
