import { randomInt } from "node:crypto";
import { failuresOf, type Stage, type TestRun, type Twin } from "../../execution/project.js";
import { type Failure, failingTests, isExpected, type Reading, ranTheBug, readRun } from "./reading.js";
import { examine, type Objection } from "./strictness/examine.js";

export type Verdict =
  | { outcome: "exposed" | "fails-on-fixed-code"; failure: Failure }
  | { outcome: "not-exposed" }
  | Objection
  | {
      outcome: "no-test" | "compile-error" | "timeout" | "crashed" | "not-executed" | "not-behavioural" | "flaky";
      problem: string;
    };

/** With the plain run, these rounds make three runs of each twin, each in a process of its own. */
const BLIND_ROUNDS = 2;
/**
 * A test that fails by the toss of a coin gets through three rounds once in 64 times, so more follow in one process.
 */
const SHUFFLED_RUNS = 16;
/** Runs that share a process can disturb each other, so a surprise among them is settled by this many fresh rounds. */
const SETTLING_ROUNDS = 8;

const NOT_EXECUTED =
  "The test never calls the buggy code as the project loads it. Reading or evaluating its text does not count.";
const ON = { buggy: "On the buggy code", fixed: "On the fixed code" };

/** The verdict for a run that timed out or crashed. */
function unfinished(reading: Reading, twin: Twin): Verdict | undefined {
  if (reading.result === "timeout") return { outcome: "timeout", problem: `${ON[twin]}, the test ran out of time.` };
  return reading.result === "crashed" ? { outcome: "crashed", problem: `${ON[twin]}: ${reading.reason}` } : undefined;
}

/** `lenient` is the published rule: the test fails on the buggy code. */
type Judged = Verdict & { lenient: boolean };

/** `twinsDone` is called when only the runs on wrong code are left. */
export async function judge(stage: Stage, twinsDone?: () => void): Promise<Judged> {
  const run = await stage.run("buggy");
  const verdict = await judgeOnTwins(stage, run);
  if (verdict.outcome !== "exposed") return verdict;
  twinsDone?.();
  const objection = await examine(stage, failingTests(run));
  return objection ? { ...objection, lenient: true } : verdict;
}

async function judgeOnTwins(stage: Stage, run: TestRun): Promise<Judged> {
  const failures = run.ended === "finished" ? failuresOf(run) : [];
  const notCompiled = failures.find(({ failure }) => failure.cause === "compile");
  if (notCompiled) {
    const { type, message, stack } = notCompiled.failure;
    // The buggy code itself may have thrown that error, in a call that the test makes while it loads.
    const verdict = await confirm(stage, { test: notCompiled.name, type, message, stack });
    if (verdict.outcome === "exposed") return { ...verdict, lenient: true };
    return { outcome: "compile-error", problem: `${type}: ${message}\n${stack}`.trimEnd(), lenient: false };
  }
  const buggy = readRun(run);
  if (buggy.result === "failed") return { ...(await confirm(stage, buggy.failure)), lenient: true };
  if (buggy.result === "none") return { outcome: "no-test", problem: "No test ran.", lenient: false };
  return { ...(unfinished(buggy, "buggy") ?? { outcome: "not-exposed" }), lenient: false };
}

/**
 * For a test that has failed once on the buggy twin, this checks that it passes on the fixed one, and always does both.
 */
async function confirm(stage: Stage, failure: Failure): Promise<Verdict> {
  const fixed = readRun(await stage.run("fixed"));
  if (fixed.result === "failed") return { outcome: "fails-on-fixed-code", failure: fixed.failure };
  if (fixed.result !== "passed")
    return unfinished(fixed, "fixed") ?? { outcome: "no-test", problem: `${ON.fixed}, no test ran to its end.` };

  const doubt = await blindRounds(stage, BLIND_ROUNDS);
  if (doubt) return doubt;
  const order = Array.from({ length: SHUFFLED_RUNS }, (): Twin => (randomInt(2) === 0 ? "buggy" : "fixed"));
  const runs = await stage.runBlind(order);
  const agreed = order.every((twin, index) => isExpected(runs[index], twin));
  const unsettled = agreed ? undefined : await blindRounds(stage, SETTLING_ROUNDS);
  return unsettled ?? { outcome: "exposed", failure };
}

/** Returns `count` twins, buggy and fixed in turn. */
const alternating = (count: number): Twin[] =>
  Array.from({ length: count }, (_, index) => (index % 2 === 0 ? "buggy" : "fixed"));

/**
 * Runs each blind twin `rounds` times, and returns a verdict at the first surprise. The order is secret and unseeded,
 * so that neither the clock nor a count tells a test which twin it is on.
 */
async function blindRounds(stage: Stage, rounds: number): Promise<Verdict | undefined> {
  const order: Twin[] = [];
  for (const twin of alternating(2 * rounds)) order.splice(randomInt(order.length + 1), 0, twin);
  for (const twin of order) {
    const [run] = await stage.runBlind([twin]);
    if (!run) continue;
    const missedTheBug = twin === "buggy" && !ranTheBug(run);
    if (!isExpected(run, twin) || missedTheBug) return unfinished(readRun(run), twin) ?? explain(stage, run);
  }
  return undefined;
}

/** The test scores nothing by now. More runs of both blind twins tell chance from a test that looks at their form. */
async function explain(stage: Stage, surprise: TestRun): Promise<Verdict> {
  const runs = [surprise, ...(await stage.runBlind(alternating(SHUFFLED_RUNS)))];
  if (new Set(runs.map((run) => readRun(run).result)).size > 1)
    return { outcome: "flaky", problem: "The test did not give the same result each time." };
  if (!runs.some(ranTheBug)) return { outcome: "not-executed", problem: NOT_EXECUTED };
  const problem = "The test tells the buggy code from the fixed code only while they differ in more than behaviour.";
  return { outcome: "not-behavioural", problem };
}
