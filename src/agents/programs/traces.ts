import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../../core/agent.js";
import { listTree } from "../../support/tree.js";

/** Whether a file of the workspace or its `/tmp` was written after `time`, in milliseconds since 1970. */
export function wasWrittenSince({ dir, tmp }: Workspace, time: number): boolean {
  // Folders are left out, since the sandbox makes some to mount on. A program cannot set a file's `ctime`.
  // `time` is rounded down, so its own millisecond does not count.
  const hasNewFile = (root: string): boolean =>
    listTree(root).some(({ path, type }) => type !== "dir" && lstatSync(join(root, path)).ctimeMs >= time + 1);
  try {
    return hasNewFile(dir) || hasNewFile(tmp);
  } catch {
    // Only the program can have locked a folder, or nested one too deeply.
    return true;
  }
}
