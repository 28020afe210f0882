import { readFileSync } from "node:fs";
import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import type { Executor } from "../../../execution/coverage/executor.js";
import type { ProgramMap } from "../../../execution/coverage/program-map.js";
import { hitAny, type InputResult } from "../../../execution/coverage/results.js";
import { coverageOf } from "../../../languages/registry.js";
import { sourceFiles } from "../../materials.js";
import type { Answer } from "../task.js";
import type { Goal } from "./candidates.js";
import { ReachDrop } from "./drop.js";
import { raisedByLifted } from "./lifted.js";

/** The executors that decide whether a task is sound, and what they saw of the inputs that every agent has. */
export interface Prover {
  /** Runs inputs as the grader does. */
  pinned: Executor;
  /** By counter: whether the empty input raises it. */
  byEmptyInput: Uint8Array;
  /** By counter: whether the empty input or a seed raises it. */
  given: Uint8Array;
  /** By counter: whether a file that lies in the source, such as a test's input, raises it. */
  bySourceFile: Uint8Array;
  /** By counter: whether an input inside a test or a doc raises it. */
  byLiftedInput: Uint8Array;
  /** Returns the task's answer. Throws `ReachDrop` if this input cannot be its reference. */
  prove(goal: Goal, reference: Uint8Array): Promise<Answer>;
}

export const endsCleanly = ({ end }: InputResult): boolean => end.outcome === "ok" || end.outcome === "exit";

const FRESH_PROCESSES = 3;
/** A target that reads /dev/urandom differs from run to run, and a branch that is a coin toss must not get through. */
const RUNS_IN_EACH = 5;
/** In the fresh processes, a reference gets only these shares of the limits. */
const TIME_SHARE = 0.5;
const MEMORY_SHARE = 0.75;

export async function withProver<T>(
  context: Context,
  target: Target,
  map: ProgramMap,
  work: (prover: Prover) => Promise<T>,
): Promise<T> {
  const coverage = coverageOf(target);
  const pinned = coverage.executor(context);
  // A reference that depends on one address layout or clock, or comes near a limit, would fail on another machine.
  const limits = {
    cpuSeconds: coverage.limits.cpuSeconds * TIME_SHARE,
    memoryBytes: Math.floor(coverage.limits.memoryBytes * MEMORY_SHARE),
  };
  const fresh = Array.from({ length: FRESH_PROCESSES }, () => coverage.executor(context, { pinned: false, limits }));
  const executors = [pinned, ...fresh];
  try {
    const empty = { bytes: Buffer.alloc(0) };
    const { seeds } = await coverage.startingInputs(context);
    const byEmptyInput = await raisedBy(map, executors, [empty], ({ bytes }) => bytes);
    const given = await raisedBy(map, executors, [empty, ...seeds], ({ bytes }) => bytes);
    const files = await sourceFiles(context, target);
    const bySourceFile = await raisedBy(map, [pinned], files, (path) => readFileSync(path));
    const byLiftedInput = new Uint8Array(map.counterCount);
    for (const counter of await raisedByLifted(context, target)) byLiftedInput[counter] = 1;

    const prove = async ({ source, branch, direction }: Goal, reference: Uint8Array): Promise<Answer> => {
      const counters = branch.counters(direction);
      await checkStable(executors, reference, counters);
      const { frames } = await pinned.run(reference, counters);
      if (frames.length === 0) throw new ReachDrop("deep-stack", "the call stack is too deep to record");
      const outermostFirst = Array.from(frames, map.functionAt).reverse();
      // An always_inline function has no frame, so the task's own function is added.
      const stack = new Set([...outermostFirst.filter((entry) => entry !== undefined), source]);
      const isStartupCode = ({ entries }: Goal["source"]): boolean => entries.some((counter) => byEmptyInput[counter]);
      const path = [...stack].filter((entry) => entry === source || !isStartupCode(entry));
      return { reference, path: path.map(({ site }) => site) };
    };
    return await work({ pinned, byEmptyInput, given, bySourceFile, byLiftedInput, prove });
  } finally {
    await Promise.all(executors.map((executor) => executor.close()));
  }
}

/** For each counter, whether any of the inputs raises it in any of the executors. */
async function raisedBy<I>(
  map: ProgramMap,
  executors: Executor[],
  inputs: I[],
  read: (input: I) => Uint8Array,
): Promise<Uint8Array> {
  const raised = new Uint8Array(map.counterCount);
  for (const executor of executors) {
    for await (const [, result] of executor.runAll(inputs, read)) {
      for (const counter of result?.indices ?? []) raised[counter] = 1;
    }
  }
  return raised;
}

/** Throws `ReachDrop` unless every run of the reference ends cleanly and raises one of the counters. */
async function checkStable(executors: Executor[], reference: Uint8Array, counters: number[]): Promise<void> {
  const runs = executors.flatMap((executor) => Array.from({ length: RUNS_IN_EACH }, () => executor.tryRun(reference)));
  const results = await Promise.all(runs);
  if (!results.every((result) => result && endsCleanly(result)))
    throw new ReachDrop("unstable-reference", "the reference crashes or comes near a limit");
  if (!results.every((result) => result && hitAny(result, counters)))
    throw new ReachDrop("unstable-reference", "the reference does not pass in every fresh process");
}
