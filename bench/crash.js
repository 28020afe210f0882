import { join } from "node:path";
import { triage } from "../dist/execution/faults/triage.js";
import { referencesOf, versionsOf } from "../dist/kinds/crash/task.js";
import { subjectOf, withRunner } from "../dist/kinds/subjects.js";
import { withEdits } from "../dist/languages/native/build/edits.js";
import { llvmTool } from "../dist/languages/native/build/llvm.js";
import { sanitized } from "../dist/languages/native/build/variants.js";
import { sanitizerOptions } from "../dist/languages/native/faults/options.js";
import { alignColumns } from "../dist/report/terminal.js";
import { writeReadable } from "../dist/support/files.js";
import { baselineMs } from "./baseline.js";
import { median } from "./median.js";
import { taskOf } from "./task.js";

const LEAST_SPEEDUP = 10;
const STEPS = { cold: 7, ours: 21 };

const ONE_FAULT = {
  kind: "crash",
  from: ["injected"],
  faultType: ["dropped-check", "dropped-null-check"],
  time: 15,
  faults: 1,
  easy: true,
};

/** The baseline starts the same build anew for each run. */
function coldMs(context, target, rules, input) {
  return context.cache.withScratch(async (inputs) => {
    await writeReadable(join(inputs, "input"), input);
    return baselineMs(context, target, {
      variant: sanitized(rules),
      script: "cold-runs.sh",
      inputs,
      args: ["/inputs/input", String(STEPS.cold)],
      env: sanitizerOptions(rules, `external_symbolizer_path=${llvmTool("llvm-symbolizer")}`),
    });
  });
}

/** The first verdict starts the fork server and the symbolizer. */
function verdictMs(subject, input) {
  return withRunner(subject, async (runner) => {
    const times = [];
    while (times.length <= STEPS.ours) {
      const start = performance.now();
      const { verdict } = await triage(runner, subject.rules, input);
      times.push(performance.now() - start);
      if (verdict !== "crash") throw new Error(`The reference is ${verdict}.`);
    }
    return { first: times[0], later: median(times.slice(1)) };
  });
}

export async function crashBench(context) {
  const rows = [["Program", "Fault", "Three cold runs", "Verdict", "Ratio", "A trial's first", "Ratio"]];
  const misses = [];
  for (const name of ["cjson", "mujs"]) {
    console.error(`Measuring ${name}`);
    const loaded = await taskOf(context, name, ONE_FAULT);
    const { buggy } = await versionsOf(loaded);
    const subject = await subjectOf(context, loaded.target, buggy);
    const [input] = await referencesOf(loaded);
    const baseline = await coldMs(context, withEdits(loaded.target, buggy), subject.rules, input);
    const { first, later } = await verdictMs(subject, input);
    const times = (ms) => [`${ms.toFixed(1)} ms`, `${(baseline / ms).toFixed(1)}x`];
    rows.push([name, loaded.task.faults[0], `${baseline.toFixed(0)} ms`, ...times(later), ...times(first)]);
    if (baseline / later < LEAST_SPEEDUP)
      misses.push(`a verdict on ${name} is less than ${LEAST_SPEEDUP} times faster than three cold runs`);
  }
  return { text: `A three-round verdict\n${alignColumns(rows, 2)}`, misses };
}
