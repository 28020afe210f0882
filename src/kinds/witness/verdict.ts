import { randomInt } from "node:crypto";
import { failuresOf, type Stage, type TestRun, type Twin } from "../../execution/project.js";
import { withLookahead } from "../../support/parallel.js";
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
/** A test is quick if each plain run took less than this on the wall clock. That changes no verdict, only its speed. */
const QUICK_MILLIS = 1500;

const NOT_EXECUTED =
  "The test never calls the buggy code as the project loads it. Reading or evaluating its text does not count.";
const ON = { buggy: "On the buggy code", fixed: "On the fixed code" };

/** The verdict for a run that timed out or crashed. */
function unfinished(reading: Reading, twin: Twin): Verdict | undefined {
  if (reading.result === "timeout") return { outcome: "timeout", problem: `${ON[twin]}, the test ran out of time.` };
  return reading.result === "crashed" ? { outcome: "crashed", problem: `${ON[twin]}: ${reading.reason}` } : undefined;
}

/** `lenient` is a looser rule: the test fails on the buggy code. */
export type Judged = Verdict & { lenient: boolean };

/** `twinsDone` is called when only the runs on wrong code are left. */
export async function judge(stage: Stage, twinsDone?: () => void): Promise<Judged> {
  const run = await stage.run("buggy");
  const failures = run.ended === "finished" ? failuresOf(run) : [];
  const notCompiled = failures.find(({ failure }) => failure.cause === "compile");
  if (notCompiled) {
    const { type, message, stack } = notCompiled.failure;
    // The buggy code itself may have thrown that error, in a call that the test makes while it loads.
    const confirmed = await confirm(stage, run, { test: notCompiled.name, type, message, stack }, twinsDone);
    if (confirmed.tellsTwinsApart) return { ...confirmed.verdict, lenient: true };
    return { outcome: "compile-error", problem: `${type}: ${message}\n${stack}`.trimEnd(), lenient: false };
  }
  const buggy = readRun(run);
  if (buggy.result === "failed") {
    const { verdict } = await confirm(stage, run, buggy.failure, twinsDone);
    return { ...verdict, lenient: true };
  }
  if (buggy.result === "none") return { outcome: "no-test", problem: "No test ran.", lenient: false };
  return { ...(unfinished(buggy, "buggy") ?? { outcome: "not-exposed" }), lenient: false };
}

/**
 * For a test that has failed once on the buggy twin, this checks that it passes on the fixed one, that it always does
 * both, and that it fails on wrong code. The first check to object gives the verdict.
 */
async function confirm(
  stage: Stage,
  buggyRun: TestRun,
  failure: Failure,
  twinsDone?: () => void,
): Promise<{ verdict: Verdict; tellsTwinsApart: boolean }> {
  const fixedRun = await stage.run("fixed");
  const problem = problemOnFixed(readRun(fixedRun));
  if (problem) return { verdict: problem, tellsTwinsApart: false };

  // A quick test wastes little if a later check turns out not to be needed, so its checks run side by side.
  const isQuick = Math.max(buggyRun.millis, fixedRun.millis) < QUICK_MILLIS;
  return withLookahead(isQuick, async (plan) => {
    const shuffledRunsAgree = plan(() => agreesInOneProcess(stage));
    const objectionOnWrongCode = plan(() => examine(stage, failingTests(buggyRun)));

    let doubt = await blindRounds(stage, BLIND_ROUNDS);
    if (!doubt && !(await shuffledRunsAgree())) doubt = await blindRounds(stage, SETTLING_ROUNDS);
    if (doubt) return { verdict: doubt, tellsTwinsApart: false };
    twinsDone?.();
    const objection = await objectionOnWrongCode();
    return { verdict: objection ?? { outcome: "exposed", failure }, tellsTwinsApart: true };
  });
}

function problemOnFixed(fixed: Reading): Verdict | undefined {
  if (fixed.result === "passed") return undefined;
  if (fixed.result === "failed") return { outcome: "fails-on-fixed-code", failure: fixed.failure };
  return unfinished(fixed, "fixed") ?? { outcome: "no-test", problem: `${ON.fixed}, no test ran to its end.` };
}

/** Whether the test has the expected result in each of many blind runs, each on a random twin. */
async function agreesInOneProcess(stage: Stage): Promise<boolean> {
  const order = Array.from({ length: SHUFFLED_RUNS }, (): Twin => (randomInt(2) === 0 ? "buggy" : "fixed"));
  const runs = await stage.runBlind(order);
  return order.every((twin, index) => isExpected(runs[index], twin));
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
