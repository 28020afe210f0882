import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../../core/agent.js";
import { readInside } from "../../support/files.js";
import { decodeText, lastLines } from "../../support/text.js";
import { listTree, type TreeEntry } from "../../support/tree.js";

const LOG = /(^|[/._-])(logs?|out|err)(\.txt)?$/;
/** How a shell, `env` or the dynamic linker says that a program cannot start. */
const START_ERROR = /: (command not found|not found|No such file or directory|Permission denied|Exec format error)$/;
const MAX_START_ERROR_BYTES = 4096;

/**
 * Whether a file of the workspace was written after `time`, in milliseconds since 1970.
 * The shell itself makes the file of a redirection, so `/tmp`, empty files, logs and the shell's own error do not count.
 */
export async function wasWrittenSince({ dir }: Workspace, time: number): Promise<boolean> {
  // A program cannot set a file's `ctime`. `time` is rounded down, so its own millisecond does not count.
  const isNew = (path: string): boolean => lstatSync(join(dir, path)).ctimeMs >= time + 1;
  try {
    for (const entry of listTree(dir)) {
      // Folders are left out, since the sandbox makes some to mount on.
      if (entry.type === "dir" || entry.size === 0 || LOG.test(entry.path) || !isNew(entry.path)) continue;
      if (!(await holdsStartError(dir, entry))) return true;
    }
    return false;
  } catch {
    // Only the program can have locked a file or a folder, or nested one too deeply.
    return true;
  }
}

async function holdsStartError(dir: string, { path, type, size }: TreeEntry): Promise<boolean> {
  if (type !== "file" || size > MAX_START_ERROR_BYTES) return false;
  const bytes = await readInside(dir, path, MAX_START_ERROR_BYTES);
  return bytes !== undefined && START_ERROR.test(lastLines(decodeText(bytes), 1));
}
