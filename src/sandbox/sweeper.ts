// bubblewrap's `--die-with-parent` has gaps while it starts: its second process can wait for ever for a first one that
// has died. So each bubblewrap carries this process's mark, and a sweeper that outlives this process kills what has it.
import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { packageFile } from "../support/package-files.js";
import { killQuietly } from "./process-tree.js";

const MARK = `BRANCHMARK_SANDBOX_${randomUUID()}`;

let sweeper: ChildProcess | undefined;
let running = 0;

// After an orderly end there is nothing to sweep.
process.on("exit", () => {
  if (running === 0) sweeper?.kill("SIGKILL");
});

function startSweeper(): ChildProcess {
  const child = spawn("/bin/sh", [packageFile("runtime/shell/sweeper.sh")], {
    env: { PATH: "/usr/bin:/bin", MARK },
    stdio: ["pipe", "ignore", "ignore"],
    cwd: "/",
    detached: true,
  });
  const forget = (): void => {
    sweeper = undefined;
  };
  child.on("error", forget).on("exit", forget).unref();
  (child.stdin as Socket | undefined)?.unref();
  return child;
}

/**
 * Starts a bubblewrap that cannot outlive this process. `start` must pass on the options that it gets, which only put
 * the mark on the command line, and must make bubblewrap the leader of a process group.
 */
export function startSwept(start: (markOptions: string[]) => ChildProcess): ChildProcess {
  sweeper ??= startSweeper();
  const child = start(["--unsetenv", MARK]);
  running++;
  child.on("close", () => running--);
  // The same gap opens when bubblewrap alone is killed. Its second process is then still in its group.
  child.on("exit", (_, signal) => {
    if (signal && child.pid !== undefined) killQuietly(-child.pid);
  });
  return child;
}
