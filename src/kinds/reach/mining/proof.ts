import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import type { ProgramMap } from "../../../execution/native/coverage/program-map.js";
import { Executor } from "../../../execution/native/executor.js";
import { hitAny } from "../../../execution/native/protocol.js";
import { groupBy } from "../../../support/collections.js";
import { listTree } from "../../../support/tree.js";
import { startingInputs } from "../../../targets/starting-inputs.js";
import { readableFolders } from "../materials.js";
import type { Answer } from "../task.js";
import type { Candidate } from "./candidates.js";

/** The executors that decide whether a task is sound, and what they saw of the inputs that every agent has. */
export interface Prover {
  /** Runs inputs as the grader does. */
  pinned: Executor;
  /** By counter: whether the empty input raises it. */
  byEmptyInput: Uint8Array;
  /** By counter: whether the empty input or a seed raises it. */
  given: Uint8Array;
  /** Returns the task's answer, or why this input cannot be its reference. */
  prove(candidate: Candidate, reference: Buffer): Promise<Answer | string>;
}

const FRESH_PROCESSES = 3;

export async function withProver<T>(
  context: Context,
  target: Target,
  map: ProgramMap,
  work: (prover: Prover) => Promise<T>,
): Promise<T> {
  const pinned = new Executor(context, target);
  // A reference must not lean on one address layout or clock, nor come near a limit, or it would fail on another machine.
  const limits = {
    cpuSeconds: target.limits.cpuSeconds / 2,
    memoryBytes: Math.floor(target.limits.memoryBytes * 0.75),
  };
  const executors = [
    pinned,
    ...Array.from({ length: FRESH_PROCESSES }, () => new Executor(context, target, { pinned: false, limits })),
  ];
  try {
    const [byEmptyInput, given] = [new Uint8Array(map.counterCount), new Uint8Array(map.counterCount)];
    const { seeds } = await startingInputs(context, target);
    for (const executor of executors) {
      for await (const [input, { indices }] of executor.runAll(
        [Buffer.alloc(0), ...seeds.map((seed) => seed.bytes)],
        (bytes) => bytes,
      )) {
        for (const counter of indices) {
          given[counter] = 1;
          if (input.length === 0) byEmptyInput[counter] = 1;
        }
      }
    }
    const isReadable = await readableTest(context, target);

    const prove = async ({ source, branch, direction }: Candidate, reference: Buffer): Promise<Answer | string> => {
      if (isReadable(reference)) return "the reference is a file in the source, which agents can read";
      const counters = branch.counters(direction);
      const results = await Promise.all(executors.map((executor) => executor.run(reference)));
      if (results.some(({ end }) => end.outcome !== "ok" && end.outcome !== "exit"))
        return "the reference crashes or comes near a limit";
      if (!results.every((result) => hitAny(result, counters)))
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
    return await work({ pinned, byEmptyInput, given, prove });
  } finally {
    await Promise.all(executors.map((executor) => executor.close()));
  }
}

async function readableTest(context: Context, target: Target): Promise<(bytes: Buffer) => boolean> {
  const files = Object.values(await readableFolders(context, target)).flatMap((dir) =>
    listTree(dir).flatMap(({ path, type, size }) => (type === "file" ? [{ path: join(dir, path), size }] : [])),
  );
  const bySize = groupBy(files, ({ size }) => size);
  return (bytes) => bySize.get(bytes.length)?.some(({ path }) => readFileSync(path).equals(bytes)) ?? false;
}
