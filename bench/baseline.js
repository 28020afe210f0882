import { readFileSync } from "node:fs";
import { buildTarget } from "../dist/languages/native/build/build.js";
import { LLVM_BIN } from "../dist/languages/native/build/llvm.js";
import { exec, succeeded } from "../dist/sandbox/exec.js";
import { packageFile } from "../dist/support/package-files.js";
import { GiB } from "../dist/support/units.js";
import { median } from "./median.js";

/**
 * The median of the nanoseconds that a script prints. It gets the program and `args`, and finds `inputs` at `/inputs`.
 * All its runs share one sandbox, whose start is not counted.
 */
export async function baselineMs(context, target, { variant, script, inputs, args, env }) {
  const text = readFileSync(packageFile(`bench/${script}`), "utf8");
  const result = await exec(context.sandbox, {
    argv: ["bash", "-c", text, "bash", `/out/${target.entry.program}`, ...args],
    root: "toolchain",
    mounts: [
      { host: (await buildTarget(context, target, variant)).out, path: "/out" },
      { host: inputs, path: "/inputs" },
    ],
    env: { PATH: `${LLVM_BIN}:/usr/bin`, ...env },
    limits: { memoryBytes: 8 * GiB, sparseMemory: variant.sanitized, processes: 256, fileBytes: GiB },
  });
  if (!succeeded(result)) throw new Error(`${script} failed: ${result.stderr.text}`);
  return median(result.stdout.text.trim().split("\n").map(Number)) / 1e6;
}
