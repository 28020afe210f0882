import type { Stage } from "../../../execution/project.js";
import type { Call } from "../../../execution/watching.js";
import type { Comparison } from "./comparison.js";
import { passedWithoutError } from "./missing-errors.js";
import { passedOtherChanges } from "./other-changes.js";
import { WatchedRuns } from "./runs.js";
import { passedWrongFix } from "./wrong-fixes.js";

/** At most this many of the tests that fail on the buggy code are examined. */
const MOST_TESTS = 5;
/** An objection names at most this many functions, each cut to this length. */
const NAMED = { functions: 3, length: 100 };

export type Objection = {
  outcome: "passes-on-wrong-code" | "not-behavioural";
  problem: string;
};

/**
 * A test that fails on the buggy twin and passes on the fixed one may only be saying "not what I saw". So it is also
 * run on code that is still wrong. One failing test that stands up to this is enough.
 */
export async function examine(stage: Stage, failingTests: string[]): Promise<Objection | undefined> {
  let first: Objection | undefined;
  for (const test of failingTests.slice(0, MOST_TESTS)) {
    const objection = await examineTest(stage, test);
    if (!objection) return undefined;
    first ??= objection;
  }
  return first;
}

/**
 * Tries three set-ups, the quickest first. The slower ones are for a test that needs the tests before it, and for one
 * that works only once in a process.
 */
async function examineTest(stage: Stage, test: string): Promise<Objection | undefined> {
  const setups = [
    { only: test, isolated: false },
    { only: undefined, isolated: false },
    { only: undefined, isolated: true },
  ];
  for (const { only, isolated } of setups) {
    const runs = new WatchedRuns(stage, only, isolated);
    try {
      const comparison = await runs.compareTwins();
      if (!comparison) continue;
      const problem = await wrongCodePassed(runs, comparison);
      if (problem) return { outcome: "passes-on-wrong-code", problem };
      // The failures on wrong code mean nothing if the process is by now in a state where the test always fails.
      if (isolated) return undefined;
      const control = await runs.run("fixed");
      if (control.result === "passed") return undefined;
    } finally {
      await runs.close();
    }
  }
  const problem = "The test's result changes when the code's text is changed and its behaviour is not.";
  return { outcome: "not-behavioural", problem };
}

async function wrongCodePassed(runs: WatchedRuns, comparison: Comparison): Promise<string | undefined> {
  const wrong = (await passedWrongFix(runs, comparison)) ?? (await passedWithoutError(runs, comparison));
  if (wrong) return `The test also passes when ${namesOf(wrong)} gives other wrong results. ${ADVICE}`;
  const others = await passedOtherChanges(runs, comparison);
  if (others)
    return `The test also passes when the bug stays and other results of ${namesOf(others)} change. ${ADVICE}`;
  return undefined;
}

const ADVICE = "It must say what is right, and not only that something has changed.";

function namesOf(calls: Call[]): string {
  const names = calls.map((call) => (call.isOutput ? "the code's output" : call.function.slice(0, NAMED.length)));
  return [...new Set(names)].slice(0, NAMED.functions).join(" and ");
}
