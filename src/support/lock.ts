import { spawn } from "node:child_process";
import { mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BranchmarkError, throwIfCancelled } from "./errors.js";

export type Release = () => Promise<void>;

/** The exit code that we ask `flock` to give when another holder has the lock. */
const BUSY = 75;
const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 500;

/**
 * Takes an exclusive lock, or returns undefined if another holder has it. `flock` locks our own open file,
 * so the kernel releases it when this process dies and no stale lock is ever left.
 */
export async function tryLock(path: string): Promise<Release | undefined> {
  await mkdir(dirname(path), { recursive: true });
  const file = await open(path, "a");
  const code = await new Promise((resolve) => {
    spawn("flock", ["--nonblock", "--conflict-exit-code", String(BUSY), "3"], {
      stdio: ["ignore", "ignore", "ignore", file.fd],
    })
      .on("close", resolve)
      .on("error", resolve);
  });
  if (code === 0) return () => file.close();
  await file.close();
  if (code === BUSY) return undefined;
  throw new BranchmarkError(`Cannot lock ${path}: flock failed (${code}). The file system must support locks.`);
}

/** Waits for the lock, and runs `work` while it has it. */
export async function withLock<T>(path: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    throwIfCancelled(signal);
    const release = await tryLock(path);
    if (release) return work().finally(release);
    await sleep(pause);
  }
}
