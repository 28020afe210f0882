import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { cover } from "../dist/execution/native/cover.js";
import { exec, succeeded } from "../dist/sandbox/exec.js";
import { LLVM_BIN } from "../dist/setup/toolchain.js";
import { packageFile } from "../dist/support/package-files.js";
import { GiB } from "../dist/support/units.js";
import { buildTarget } from "../dist/targets/build.js";
import { listInputs } from "../dist/targets/inputs.js";
import { COVERAGE } from "../dist/targets/variants.js";
import { median } from "./median.js";

const BASELINE_INPUTS = 30;

/** The median for one input. All inputs share one sandbox, whose start is not counted. */
export async function llvmToolsMs(context, target, batch) {
  const { out } = await buildTarget(context, target, COVERAGE);
  const { inputs } = await cover(context, target, listInputs([batch]).slice(0, BASELINE_INPUTS));
  const names = inputs.filter(({ outcome }) => outcome === "ok").map(({ path }) => `/batch/${basename(path)}`);
  const result = await exec(context.sandbox, {
    argv: [
      "bash",
      "-c",
      readFileSync(packageFile("bench/llvm-tools.sh"), "utf8"),
      "bash",
      `/out/${target.entry.program}`,
      ...names,
    ],
    root: "toolchain",
    mounts: [
      { host: out, path: "/out" },
      { host: batch, path: "/batch" },
    ],
    env: { PATH: `${LLVM_BIN}:/usr/bin` },
    limits: { memoryBytes: 8 * GiB, processes: 256, fileBytes: GiB },
  });
  if (!succeeded(result)) throw new Error(`The LLVM tools failed: ${result.stderr.text}`);
  return median(result.stdout.text.trim().split("\n").map(Number)) / 1e6;
}

/** The mean for one input, with the mapping already read. It includes reading the files and working out the totals. */
export async function executorMs(context, target, batch) {
  const start = performance.now();
  const { inputs } = await cover(context, target, listInputs([batch]));
  return (performance.now() - start) / inputs.length;
}
