import { cpus } from "node:os";
import { sum } from "../dist/support/collections.js";

const busyMillis = () => sum(cpus().map(({ times }) => times.user + times.nice + times.sys + times.irq));

/**
 * Runs `work`, and gives its time on the wall clock and the CPU time of the whole machine. The kernel credits us with
 * none of a sandbox's time once that is killed, so only an idle machine gives the true figure.
 */
export async function timed(work) {
  const busyBefore = busyMillis();
  const start = performance.now();
  await work();
  return { millis: performance.now() - start, cpuMillis: busyMillis() - busyBefore };
}
