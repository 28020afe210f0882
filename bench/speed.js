import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { cover } from "../dist/cover.js";
import { withEdits } from "../dist/languages/native/build/edits.js";
import { COVERAGE } from "../dist/languages/native/build/variants.js";
import { packageFile } from "../dist/support/package-files.js";
import { listInputs } from "../dist/targets/inputs.js";
import { baselineMs } from "./baseline.js";

const BASELINE_INPUTS = 30;

/** Clang's own counters and nothing of ours, with the bare loop as the engine. */
const floorOf = ({ name }) => ({
  ...COVERAGE,
  name: "floor",
  keepsView: false,
  env: { ...COVERAGE.env, LIB_FUZZING_ENGINE: `/src/${name}/fork_loop.c` },
  wrapper: (entry) => ({ ...COVERAGE.wrapper(entry), observeDirections: false, link: [] }),
});

/** The mean for one input. */
export function forkLoopMs(context, target, batch) {
  const edited = withEdits(target, new Map([["fork_loop.c", readFileSync(packageFile("bench/fork_loop.c"))]]));
  return baselineMs(context, edited, { variant: floorOf(target), script: "fork-loop.sh", inputs: batch, args: [] });
}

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
