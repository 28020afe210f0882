import { basename } from "node:path";
import { cover } from "../dist/execution/native/cover.js";
import { listInputs } from "../dist/targets/inputs.js";
import { COVERAGE } from "../dist/targets/variants.js";
import { baselineMs } from "./baseline.js";

const BASELINE_INPUTS = 30;

/** The median for one input. */
export async function llvmToolsMs(context, target, batch) {
  const { inputs } = await cover(context, target, listInputs([batch]).slice(0, BASELINE_INPUTS));
  const args = inputs.filter(({ outcome }) => outcome === "ok").map(({ path }) => `/inputs/${basename(path)}`);
  return baselineMs(context, target, { variant: COVERAGE, script: "llvm-tools.sh", inputs: batch, args });
}

/** The mean for one input, with the mapping already read. It includes reading the files and working out the totals. */
export async function executorMs(context, target, batch) {
  const start = performance.now();
  const { inputs } = await cover(context, target, listInputs([batch]));
  return (performance.now() - start) / inputs.length;
}
