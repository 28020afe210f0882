import { readFileSync } from "node:fs";
import { join } from "node:path";
import { subjectOf, withRunner } from "../dist/execution/faults/subjects.js";
import { triage } from "../dist/execution/faults/triage.js";
import { sanitizerOptions } from "../dist/execution/native/faults/options.js";
import { referencesOf, versionsOf } from "../dist/kinds/crash/task.js";
import { table } from "../dist/report/terminal.js";
import { exec, succeeded } from "../dist/sandbox/exec.js";
import { llvmTool } from "../dist/setup/toolchain.js";
import { makeSuite } from "../dist/suites/make.js";
import { Suite } from "../dist/suites/suite.js";
import { writeReadable } from "../dist/support/files.js";
import { packageFile } from "../dist/support/package-files.js";
import { GiB } from "../dist/support/units.js";
import { buildTarget } from "../dist/targets/build.js";
import { withEdits } from "../dist/targets/edits.js";
import { loadTarget } from "../dist/targets/load.js";
import { sanitized } from "../dist/targets/variants.js";
import { median } from "./median.js";

const LEAST_SPEEDUP = 5;
const STEPS = { cold: 7, ours: 21 };

/** One injected fault. The suite is kept in the cache. */
async function taskOf(context, name) {
  const out = join(context.cache.dir, "bench", `crash-${(await loadTarget(context, name)).digest}`);
  const faultType = ["dropped-check", "dropped-null-check"];
  await makeSuite(context, { kind: "crash", targets: [name], out, from: ["injected"], faultType, count: 1, time: 15 });
  const suite = await Suite.open(out);
  return suite.hold(context, (await suite.tasks())[0].id);
}

/** The same build, started for each run. All runs share one sandbox, whose start is not counted. */
function coldMs(context, target, rules, input) {
  return context.cache.withScratch(async (dir) => {
    await writeReadable(join(dir, "in/input"), input);
    const script = readFileSync(packageFile("bench/cold-runs.sh"), "utf8");
    const result = await exec(context.sandbox, {
      argv: ["bash", "-c", script, "bash", `/out/${target.entry.program}`, "/in/input", String(STEPS.cold)],
      root: "toolchain",
      mounts: [
        { host: (await buildTarget(context, target, sanitized(rules.sanitizers))).out, path: "/out" },
        { host: join(dir, "in"), path: "/in" },
      ],
      env: sanitizerOptions(rules, `external_symbolizer_path=${llvmTool("llvm-symbolizer")}`),
      limits: { memoryBytes: 8 * GiB, sparseMemory: true, processes: 256, fileBytes: GiB },
    });
    if (!succeeded(result)) throw new Error(`A cold run gave no symbolised report: ${result.stderr.text}`);
    return median(result.stdout.text.trim().split("\n").map(Number)) / 1e6;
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
    const held = await taskOf(context, name);
    const { buggy } = await versionsOf(held);
    const [subject, [input]] = [await subjectOf(context, held.target, buggy), referencesOf(held)];
    const baseline = await coldMs(context, withEdits(held.target, buggy), subject.rules, input);
    const { first, later } = await verdictMs(subject, input);
    const times = (ms) => [`${ms.toFixed(1)} ms`, `${(baseline / ms).toFixed(1)}x`];
    rows.push([name, held.task.faults[0], `${baseline.toFixed(0)} ms`, ...times(later), ...times(first)]);
    if (baseline / later < LEAST_SPEEDUP)
      misses.push(`a verdict on ${name} is less than ${LEAST_SPEEDUP} times faster than three cold runs`);
  }
  return { text: `A three-round verdict\n${table(rows, 2)}`, misses };
}
