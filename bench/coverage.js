import { table } from "../dist/report/terminal.js";
import { loadTarget } from "../dist/targets/load.js";
import { fuzzedInputs, writeBatch } from "./corpus.js";
import { coverMemory } from "./memory.js";
import { executorMs, llvmToolsMs } from "./speed.js";

const [SMALL, LARGE] = [1000, 10_000];
const LEAST_SPEEDUP = 100;
const MOST_GROWTH = 1.2;

export async function coverageBench(context) {
  const speed = [["Program", "LLVM tools", "Executor", "Ratio", "Whole cover command", "Ratio"]];
  const memory = [["Program", "Process", `${SMALL} inputs`, `${LARGE} inputs`, "Ratio"]];
  const misses = [];
  for (const name of ["lua", "sqlite3"]) {
    console.error(`Measuring ${name}`);
    const target = await loadTarget(context, name);
    const inputs = await fuzzedInputs(context, target);
    await context.cache.withScratch(async (dir) => {
      const [small, large] = [await writeBatch(dir, inputs, SMALL), await writeBatch(dir, inputs, LARGE)];
      const [baseline, ours] = [await llvmToolsMs(context, target, small), await executorMs(context, target, large)];
      const [few, many] = [await coverMemory(name, small), await coverMemory(name, large)];
      const whole = many.ms / LARGE;
      const times = (ms) => [`${ms.toFixed(2)} ms`, `${(baseline / ms).toFixed(0)}x`];
      speed.push([name, `${baseline.toFixed(0)} ms`, ...times(ours), ...times(whole)]);
      if (baseline / whole < LEAST_SPEEDUP) misses.push(`${name} is less than ${LEAST_SPEEDUP} times faster`);
      for (const part of ["branchmark", "fork server"]) {
        const growth = many[part] / few[part];
        memory.push([
          name,
          part,
          ...[few, many].map((peaks) => `${(peaks[part] / 1024).toFixed(1)} MB`),
          growth.toFixed(2),
        ]);
        if (!(growth <= MOST_GROWTH)) misses.push(`the memory of ${part} grows on ${name}`);
      }
    });
  }
  return { text: `Coverage of one input\n${table(speed, 1)}\n\nPeak memory of cover\n${table(memory, 2)}`, misses };
}
