import { readFile } from "node:fs/promises";
import type { Context } from "../../../core/context.js";
import type { FaultRules } from "../../../core/faults.js";
import type { Command } from "../../../core/sandbox.js";
import type { Exploration, FaultHunt } from "../../../execution/faults/contract.js";
import type { StartingInputs } from "../../../execution/fuzzing.js";
import { keepFuzzing, passingFindsTo } from "../../../execution/fuzzing.js";
import { packageFile } from "../../../support/package-files.js";
import { shellQuote } from "../../../support/text.js";
import { GiB, MiB } from "../../../support/units.js";
import { buildTarget } from "../build/build.js";
import { runnableFolder } from "../build/runnable.js";
import { toolchainOf } from "../build/tools.js";
import { sanitizedFuzzing } from "../build/variants.js";
import type { NativeTarget } from "../definition.js";
import { fuzz } from "../fuzzers/fuzz.js";
import { INPUT_WITHOUT_TMP, libFuzzer, startOfCommand } from "../fuzzers/libfuzzer.js";
import { sanitizerOptions } from "./options.js";

/** How much memory libFuzzer's process may use beyond the target's own limit. */
const RSS_HEADROOM_MB = 2048;

/** The sanitizers abort at a fault, because a plain command's fault is detected by its signal. */
const fuzzingEnv = ({ sanitizerOptions: own = [] }: NativeTarget, rules: FaultRules): Record<string, string> =>
  sanitizerOptions(rules, ...own, "symbolize=0", "abort_on_error=1", "quarantine_size_mb=32");

export async function huntFaults(
  context: Context,
  target: NativeTarget,
  rules: FaultRules,
  { seeds, dictionary }: StartingInputs,
  { onFind, ...job }: FaultHunt,
): Promise<void> {
  const { out } = await buildTarget(context, target, sanitizedFuzzing(rules));
  // Where a hang does not count as a crash, waiting for one wastes time, so the target's ordinary limit applies.
  const limits = { ...rules, cpuSeconds: rules.timeouts ? rules.cpuSeconds : target.limits.cpuSeconds };
  const megabytes = Math.ceil(rules.memoryBytes / MiB);
  const command = (seed: number): Command => {
    const { argv, env } = libFuzzer.command({
      target: { ...target, limits },
      seed,
      hasDictionary: dictionary !== undefined,
    });
    return {
      argv: [
        ...argv,
        `-malloc_limit_mb=${megabytes}`,
        `-rss_limit_mb=${megabytes + RSS_HEADROOM_MB}`,
        `-detect_leaks=${Number(rules.leaks)}`,
      ],
      env: { ...env, ...fuzzingEnv(target, rules), BRANCHMARK_FAULTS: `/fuzz/${libFuzzer.faultPrefix}` },
      root: toolchainOf(context, target),
      mounts: [{ host: out, path: "/out" }],
      limits: { memoryBytes: rules.memoryBytes + 3 * GiB, sparseMemory: true, processes: 128, fileBytes: 256 * MiB },
    };
  };
  await keepFuzzing(
    context,
    { engine: libFuzzer, targetName: target.name, seeds, dictionary, command },
    { ...job, onProgress: passingFindsTo(onFind) },
  );
}

export function explore(context: Context, target: NativeTarget, { onFind, ...job }: Exploration): Promise<void> {
  return fuzz(context, target, { ...job, fuzzer: libFuzzer, onProgress: passingFindsTo(onFind) });
}

export async function fuzzerFolder(context: Context, target: NativeTarget, rules: FaultRules): Promise<string> {
  const { out } = await buildTarget(context, target, sanitizedFuzzing(rules));
  const variables = Object.entries(fuzzingEnv(target, rules)).map(([name, value]) => `${name}=${value}`);
  const script = (await readFile(packageFile("runtime/shell/fuzzer.sh"), "utf8"))
    .replace("@ENV@", () => variables.map(shellQuote).join(" "))
    .replace("@COMMAND@", () => startOfCommand(target, INPUT_WITHOUT_TMP).map(shellQuote).join(" "));
  return runnableFolder(context, target, out, { name: "fuzzer", script });
}
