import { basename, dirname } from "node:path";
import type { Context } from "../../../core/context.js";
import type { CoverageSupport, Fuzzer } from "../../../execution/coverage/contract.js";
import { Executor, type ExecutorOptions } from "../../../execution/coverage/executor.js";
import { choose } from "../../../support/errors.js";
import { buildTarget } from "../build/build.js";
import { startingInputs } from "../build/starting-inputs.js";
import { COVERAGE } from "../build/variants.js";
import type { NativeTarget } from "../definition.js";
import { ForkServer } from "../fork-server.js";
import { fuzz } from "../fuzzers/fuzz.js";
import { libFuzzer } from "../fuzzers/libfuzzer.js";
import { FUZZERS } from "../fuzzers/registry.js";
import { entryName, harnessRule } from "../harness.js";
import { describeInvocation } from "../invocation.js";
import { COVERAGE_REPLIES, encodeRequest } from "../protocol.js";
import { flowOf } from "./control-flow.js";
import { programFolder } from "./program-folder.js";
import { programMap } from "./program-map.js";

/** Coverage from clang's source-based counters, which a fork server reads after each input. */
export function coverageSupport(target: NativeTarget): CoverageSupport {
  return {
    limits: target.limits,
    entryName: entryName(target),
    anyExitIsNormal: target.entry.type === "command",
    describeInvocation: () => describeInvocation(target),
    harnessRule: (files, entryFile) => harnessRule(target, files, entryFile),
    async build(context) {
      const { out, view } = await buildTarget(context, target, COVERAGE);
      return { id: basename(dirname(out)), view };
    },
    programFolder: (context) => programFolder(context, target),
    startingInputs: (context) => startingInputs(context, target),
    programMap: (context) => programMap(context, target),
    controlFlow: (context, instantiation) => flowOf(context, target, instantiation),
    executor: (context, options = {}) => startExecutor(context, target, options),
    fuzzer: (name = libFuzzer.name) => fuzzerNamed(target, name),
  };
}

function startExecutor(context: Context, target: NativeTarget, options: ExecutorOptions): Executor {
  const server = new ForkServer(context, target, {
    out: async () => (await buildTarget(context, target, COVERAGE)).out,
    format: COVERAGE_REPLIES,
    limits: options.limits ?? target.limits,
    pinned: options.pinned ?? true,
    env: { LLVM_PROFILE_FILE: "/dev/null" },
  });
  return new Executor({
    run(whole, watched) {
      const input = whole.subarray(0, target.maxLength);
      return server.ask(encodeRequest([input.length, watched.length].concat(watched), input));
    },
    close: () => server.close(),
  });
}

function fuzzerNamed(target: NativeTarget, name: string): Fuzzer {
  const engine = choose("engine", name, FUZZERS);
  return {
    async prepare(context) {
      await buildTarget(context, target, engine.variant);
    },
    fuzz: (context, job) => fuzz(context, target, { ...job, fuzzer: engine }),
  };
}
