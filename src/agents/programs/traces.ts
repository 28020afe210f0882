import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../../core/agent.js";
import { listTree } from "../../support/tree.js";

const LOG = /(^|[/._-])(logs?|out|err)(\.txt)?$/;

/**
 * Whether a file of the workspace was written after `time`, in milliseconds since 1970.
 * The shell itself makes the file of a redirection, so `/tmp`, empty files and logs do not count.
 */
export function wasWrittenSince({ dir }: Workspace, time: number): boolean {
  const isWork = (path: string): boolean => {
    const { ctimeMs, size } = lstatSync(join(dir, path));
    // A program cannot set a file's `ctime`. `time` is rounded down, so its own millisecond does not count.
    return ctimeMs >= time + 1 && size > 0 && !LOG.test(path);
  };
  try {
    // Folders are left out, since the sandbox makes some to mount on.
    return listTree(dir).some(({ path, type }) => type !== "dir" && isWork(path));
  } catch {
    // Only the program can have locked a folder, or nested one too deeply.
    return true;
  }
}
