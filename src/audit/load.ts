import { availableParallelism } from "node:os";
import type { Context } from "../core/context.js";
import { exec } from "../sandbox/exec.js";
import { MiB } from "../support/units.js";

/**
 * Keeps every core busy while `work` runs. The busy loops run in sandboxes, so that they are scheduled as the
 * grader's processes are, and die with this process.
 */
export async function underLoad<T>(context: Context, work: () => Promise<T>): Promise<T> {
  const stop = new AbortController();
  const loops = Promise.all(
    Array.from({ length: availableParallelism() }, () =>
      exec(context.sandbox, {
        argv: ["sha256sum", "/dev/zero"],
        root: "agent",
        limits: { memoryBytes: 256 * MiB, processes: 8, fileBytes: MiB },
        signal: stop.signal,
      }),
    ),
  );
  const done = work().finally(() => stop.abort());
  await Promise.allSettled([loops, done]);
  if ((await loops).some(({ ended }) => ended !== "killed"))
    throw new Error("A process that made the load ended early");
  return done;
}
