import type { Context } from "../../../core/context.js";
import { type Fuzzing, type FuzzingJob, keepFuzzing } from "../../../execution/fuzzing.js";
import { GiB, MiB } from "../../../support/units.js";
import { buildTarget } from "../build/build.js";
import { startingInputs } from "../build/starting-inputs.js";
import { toolchainOf } from "../build/tools.js";
import type { NativeTarget } from "../definition.js";
import type { NativeEngine } from "./fuzzer.js";

export interface FuzzJob extends FuzzingJob {
  fuzzer: NativeEngine;
}

/** Fuzzes a C or C++ target from its seeds for a given time. */
export async function fuzz(context: Context, target: NativeTarget, job: FuzzJob): Promise<void> {
  const { fuzzer } = job;
  const { out } = await buildTarget(context, target, fuzzer.variant);
  const { seeds, dictionary } = await startingInputs(context, target);
  const command: Fuzzing["command"] = (seed) => ({
    ...fuzzer.command({ target, seed, hasDictionary: dictionary !== undefined }),
    root: toolchainOf(context, target),
    mounts: [{ host: out, path: "/out" }],
    limits: { memoryBytes: target.limits.memoryBytes + 3 * GiB, processes: 128, fileBytes: 256 * MiB },
  });
  await keepFuzzing(context, { engine: fuzzer, targetName: target.name, seeds, dictionary, command }, job);
}
