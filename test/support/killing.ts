import { descendantsOf } from "./processes.js";

/** Until `work` ends, sends a signal to up to `times` of this test's own processes, which `victims` picks from all. */
export async function whileKilling({ victims, signal, times }, work) {
  const killed = new Set();
  const timer = setInterval(() => {
    for (const { pid } of victims(descendantsOf(process.pid))) {
      if (killed.size === times || killed.has(pid)) continue;
      try {
        process.kill(pid, signal);
        killed.add(pid);
      } catch {
        // It has ended since it was listed.
      }
    }
  }, 10);
  const result = await work.finally(() => clearInterval(timer));
  if (killed.size === 0) throw new Error("No process was killed");
  return result;
}
