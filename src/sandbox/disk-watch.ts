// A write that fails inside a sandbox looks like the command's own failure. So the disk is watched from outside.
import { existsSync } from "node:fs";
import type { Command, SandboxProcess } from "../core/sandbox.js";
import { describeFull, isFull, refusesWrites, roomAt } from "../support/disk.js";
import { MachineFault } from "../support/errors.js";

const CHECK_MS = 10;

export function writableFolders({ mounts = [] }: Pick<Command, "mounts">): string[] {
  const folders = mounts.filter(({ writable }) => writable).map(({ host }) => host);
  return [...new Set(folders)];
}

/**
 * Watches the disk while `work` waits for a command of `child`. The child is killed if its folders pass their quota,
 * which is its own doing, or if the disk is full, which is the machine's and so an error.
 */
export async function watchingDisk<T>(
  child: SandboxProcess,
  command: Pick<Command, "mounts" | "quota">,
  work: () => Promise<T>,
): Promise<T> {
  const { quota } = command;
  // The sandbox itself reports a mount that is missing.
  const folders = writableFolders(command).filter((dir) => existsSync(dir));
  if (folders.length === 0) return work();

  let failure: { error: unknown } | undefined;
  const check = (isLast = false): void => {
    if (failure) return;
    try {
      let full = folders.find((dir) => isFull(roomAt(dir)));
      // A trial write is too slow for every check.
      if (isLast) full ??= folders.find(refusesWrites);
      quota?.check(child, full !== undefined);
      if (full !== undefined && !quota?.reached.aborted) throw new MachineFault(describeFull(full));
    } catch (error) {
      failure = { error };
    }
    if (failure || quota?.reached.aborted) child.kill();
  };
  check();
  const timer = setInterval(check, CHECK_MS);
  const result = await work().finally(() => clearInterval(timer));
  check(true);
  if (failure) throw failure.error;
  // A command can reserve gigabytes between two checks, and its grade must still be written.
  if (quota?.reached.aborted && folders.some((dir) => isFull(roomAt(dir)))) quota.makeRoom();
  return result;
}
