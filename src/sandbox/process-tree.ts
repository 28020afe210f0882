import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { KiB } from "../support/units.js";

export const MEMORY_CHECK_MS = 100;

/** Processes come and go while we look, so one that cannot be read counts as gone. */
function readProcess(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}

export const commandLine = (pid: number): string => readProcess(`/proc/${pid}/cmdline`);

function numberedIn(dir: string): string[] {
  try {
    return readdirSync(dir).flatMap((name) => (/^\d+$/.test(name) ? [`${dir}/${name}`] : []));
  } catch {
    return [];
  }
}

/** The folder of each process in the PID namespace whose first process is `init`. */
const processesUnder = (init: number): string[] => numberedIn(`/proc/${init}/root/proc`);

/** The files that the sandbox's processes have removed and still keep open, which take disk space. */
export function treeUnlinkedFiles(init: number | undefined): Stats[] {
  if (init === undefined) return [];
  const descriptors = processesUnder(init).flatMap((dir) => numberedIn(`${dir}/fd`));
  return descriptors.flatMap((path) => {
    try {
      const stats = statSync(path);
      return stats.isFile() && stats.nlink === 0 ? [stats] : [];
    } catch {
      return [];
    }
  });
}

/** The bytes of memory that all processes under `init` use. */
export function treeMemory(init: number): number {
  let total = 0;
  for (const dir of processesUnder(init)) {
    for (const [, size] of readProcess(`${dir}/status`).matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm)) {
      total += Number(size) * KiB;
    }
  }
  return total;
}

/** Waits until no process of the sandbox is left. The first process of a PID namespace is the last to finish dying. */
export async function treeGone(init: number): Promise<void> {
  // The states Z and X are those of a dead process.
  const isAlive = (): boolean => /^\d+ \(bwrap\) [^ZX]/.test(readProcess(`/proc/${init}/stat`));
  while (isAlive()) await sleep(1);
}

export function killQuietly(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has already ended.
  }
}
