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
  /** Returns the task's answer, or why this input cannot be its reference. */
  prove(goal: Goal, reference: Uint8Array): Promise<Answer | string>;
}

export const endsCleanly = ({ end }: InputResult): boolean => end.outcome === "ok" || end.outcome === "exit";

const FRESH_PROCESSES = 3;
/** A target that reads /dev/urandom differs from run to run, and a branch that is a coin toss must not get through. */
const RUNS_IN_EACH = 5;

export async function withProver<T>(
  context: Context,
  target: Target,
  map: ProgramMap,
  work: (prover: Prover) => Promise<T>,
): Promise<T> {
  const coverage = coverageOf(target);
  const pinned = coverage.executor(context);
  // A reference must not lean on one address layout or clock, nor come near a limit, or it would fail on another machine.
  const limits = {
    cpuSeconds: coverage.limits.cpuSeconds / 2,
    memoryBytes: Math.floor(coverage.limits.memoryBytes * 0.75),
  };
  const executors = [
    pinned,
    ...Array.from({ length: FRESH_PROCESSES }, () => coverage.executor(context, { pinned: false, limits })),
  ];
  try {
    const raisedBy = async <I>(inputs: I[], read: (input: I) => Uint8Array, on: Executor[]): Promise<Uint8Array> => {
      const raised = new Uint8Array(map.counterCount);
      for (const executor of on) {
        for await (const [, result] of executor.runAll(inputs, read))
          for (const counter of result?.indices ?? []) raised[counter] = 1;
      }
      return raised;
    };
    const empty = { bytes: Buffer.alloc(0) };
    const { seeds } = await coverage.startingInputs(context);
    const byEmptyInput = await raisedBy([empty], ({ bytes }) => bytes, executors);
    const given = await raisedBy([empty, ...seeds], ({ bytes }) => bytes, executors);
    const bySourceFile = await raisedBy(await sourceFiles(context, target), (path) => readFileSync(path), [pinned]);
    const byLiftedInput = new Uint8Array(map.counterCount);
    for (const counter of await raisedByLifted(context, target)) byLiftedInput[counter] = 1;

    const prove = async ({ source, branch, direction }: Goal, reference: Uint8Array): Promise<Answer | string> => {
      const counters = branch.counters(direction);
      const results = await Promise.all(
        executors.flatMap((executor) => Array.from({ length: RUNS_IN_EACH }, () => executor.tryRun(reference))),
      );
      if (!results.every((result) => result && endsCleanly(result)))
        return "the reference crashes or comes near a limit";
      if (!results.every((result) => result && hitAny(result, counters)))
        return "the reference does not pass in every fresh process";

      const { frames } = await pinned.run(reference, counters);
      if (frames.length === 0) return "the call stack is too deep to record";
      // An always_inline function has no frame, so the task's own is added.
      const stack = new Set(
        [...Array.from(frames, map.functionAt).reverse(), source].filter((entry) => entry !== undefined),
      );
      const path = [...stack].filter(
        (entry) => entry === source || !entry.entries.some((counter) => byEmptyInput[counter]),
      );
      return { reference, path: path.map(({ site }) => site) };
    };
    return await work({ pinned, byEmptyInput, given, bySourceFile, byLiftedInput, prove });
  } finally {
    await Promise.all(executors.map((executor) => executor.close()));
  }
}
