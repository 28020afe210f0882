import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { failuresOf } from "../dist/execution/project.js";
import { javaProject } from "../dist/languages/java/testing/project.js";
import { loadTarget } from "../dist/loading/load.js";
import { alignColumns } from "../dist/report/terminal.js";
import { copyTree } from "../dist/support/tree.js";
import { obtainSource } from "../dist/targets/source.js";
import { mavenTest } from "./maven.js";
import { median } from "./median.js";

const LEAST_SPEEDUP = 50;
const STEPS = { maven: 5, resident: 41 };
const FILE = "src/main/java/org/jsoup/select/QueryParser.java";
const TEST = "src/test/java/org/jsoup/select/CssTest.java";

/** The median time of a step. Every other edit drops a null check, and each step must see which it was given. */
async function stepMs(clean, steps, fails) {
  const times = [];
  for (let step = 0; step < steps; step++) {
    const buggy = step % 2 === 0;
    const text = `${buggy ? clean.replace("mAB.group(4) != null", "true") : clean}// ${step}\n`;
    const start = performance.now();
    if ((await fails(text)) !== buggy) throw new Error(`Step ${step} gave the wrong result.`);
    times.push(performance.now() - start);
  }
  return median(times);
}

export async function witnessBench(context) {
  console.error("Measuring jsoup");
  const target = await loadTarget(context, "jsoup");
  const project = await javaProject(context, target);
  const clean = readFileSync(join(project.root, FILE), "utf8");
  const { command } = project.describe(TEST);

  const baseline = await context.cache.withScratch(async (dir) => {
    await copyTree(await obtainSource(context, target), dir);
    // This run fetches plugins and builds all once, and is not timed.
    await mavenTest(dir, command);
    return stepMs(clean, STEPS.maven, async (text) => {
      writeFileSync(join(dir, FILE), text);
      return (await mavenTest(dir, `${command} --offline`)) === "failed";
    });
  });
  const ours = await stepMs(clean, STEPS.resident, async (text) => {
    const variant = await project.build(new Map([[FILE, Buffer.from(text)]]));
    const run = await project.run(variant, { files: [TEST], limits: { cpuSeconds: 60, wallSeconds: 600 } });
    return failuresOf(run).length > 0;
  });

  const ratio = baseline / ours;
  const rows = [
    ["Project", "Offline Maven", "Resident JVM", "Ratio"],
    ["jsoup", `${baseline.toFixed(0)} ms`, `${ours.toFixed(0)} ms`, `${ratio.toFixed(0)}x`],
  ];
  return {
    text: `Edit a file, compile it and run a test class\n${alignColumns(rows, 1)}`,
    misses: ratio < LEAST_SPEEDUP ? [`the resident JVM is less than ${LEAST_SPEEDUP} times faster than Maven`] : [],
  };
}
