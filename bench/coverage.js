import { loadTarget } from "../dist/loading/load.js";
import { alignColumns } from "../dist/report/terminal.js";
import { fuzzedInputs, writeBatch } from "./corpus.js";
import { feedbackMs } from "./feedback.js";
import { median } from "./median.js";
import { coverMemory } from "./memory.js";
import { executorMs, forkLoopMs, llvmToolsMs } from "./speed.js";

const SMALL = 1000;
const LARGE = 10_000;
const ROUNDS = 3;
const LEAST_SPEEDUP = { executor: 200, feedback: 50 };
const MOST_OVER_FLOOR = 1.5;
const MOST_GROWTH = 1.2;

/** Milliseconds for one input in each way, and what `cover` used on a small and on a large batch. */
async function measure(context, name) {
  const target = await loadTarget(context, name);
  const inputs = await fuzzedInputs(context, target);
  return context.cache.withScratch(async (dir) => {
    const small = await writeBatch(dir, inputs, SMALL);
    const large = await writeBatch(dir, inputs, LARGE);
    const tools = await llvmToolsMs(context, target, small);
    // The two take turns, so that a slow spell of the machine falls on both.
    const floorTimes = [];
    const executorTimes = [];
    for (let round = 0; round < ROUNDS; round++) {
      floorTimes.push(await forkLoopMs(context, target, large));
      executorTimes.push(await executorMs(context, target, large));
    }
    return {
      tools,
      floor: median(floorTimes),
      executor: median(executorTimes),
      feedback: await feedbackMs(context, name, small),
      few: await coverMemory(name, small),
      many: await coverMemory(name, large),
    };
  });
}

export async function coverageBench(context) {
  const speed = [["Program", "Way", "An input", "Of the bare loop", "LLVM tools over it"]];
  const memory = [["Program", "Process", `${SMALL} inputs`, `${LARGE} inputs`, "Ratio"]];
  const misses = [];
  for (const name of ["lua", "sqlite3"]) {
    console.error(`Measuring ${name}`);
    const { tools, floor, executor, feedback, few, many } = await measure(context, name);
    const ways = {
      "LLVM tools": tools,
      "Bare fork loop": floor,
      Executor: executor,
      "Whole cover command": many.ms / LARGE,
      "Warm feedback query": feedback,
    };
    for (const [way, ms] of Object.entries(ways))
      speed.push([name, way, `${ms.toFixed(2)} ms`, `${(ms / floor).toFixed(2)}x`, `${(tools / ms).toFixed(0)}x`]);
    // The checks are negated, so that a figure which is NaN misses its bar.
    if (!(executor / floor <= MOST_OVER_FLOOR))
      misses.push(`the executor takes more than ${MOST_OVER_FLOOR} times the bare fork loop on ${name}`);
    for (const [way, ms] of Object.entries({ executor, feedback })) {
      if (!(tools / ms >= LEAST_SPEEDUP[way]))
        misses.push(`${way} on ${name} is less than ${LEAST_SPEEDUP[way]} times faster than the LLVM tools`);
    }
    for (const part of ["branchmark", "fork server"]) {
      const growth = many[part] / few[part];
      const sizes = [few, many].map((peaks) => `${(peaks[part] / 1024).toFixed(1)} MB`);
      memory.push([name, part, ...sizes, growth.toFixed(2)]);
      if (!(growth <= MOST_GROWTH)) misses.push(`the memory of ${part} grows on ${name}`);
    }
  }
  return {
    text: `Coverage of one input\n${alignColumns(speed, 2)}\n\nPeak memory of cover\n${alignColumns(memory, 2)}`,
    misses,
  };
}
