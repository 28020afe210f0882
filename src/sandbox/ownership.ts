import { closeSync, fstatSync, lchownSync, readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { openEntry, openPath, pathOf } from "../support/descriptors.js";
import { BranchmarkError } from "../support/errors.js";
import { runOnHost } from "../support/host-command.js";
import { SANDBOX_UID } from "./roots.js";

/** Most workspaces are this small, and starting `chown` would take longer than the work. */
const FEW_ENTRIES = 200;

/** Gives folders to the sandbox's user, with all that is in them. No link is followed. Only root can do this. */
export async function chownToSandboxUser(dirs: string[]): Promise<void> {
  const large: string[] = [];
  for (const dir of dirs) {
    const isDone = chownIfSmall(dir);
    if (!isDone) large.push(dir);
  }
  if (large.length === 0) return;
  const { stderr } = await runOnHost(["chown", "-hR", `${SANDBOX_UID}:${SANDBOX_UID}`, "--", ...large], {
    env: { PATH: "/usr/bin:/bin", LC_ALL: "C" },
  });
  // Another command may be removing files there, and bubblewrap reports a mount that is missing altogether.
  const problem = stderr.split("\n").find((line) => line && !line.endsWith("No such file or directory"));
  if (problem) throw new BranchmarkError(`Cannot give a folder to the sandbox's user: ${problem}`);
}

/** Returns false if the folder is large or anything unusual happens. The `chown` program then does the whole job. */
function chownIfSmall(dir: string): boolean {
  let left = FEW_ENTRIES;
  const chown = (parent: number, name: string): boolean => {
    const entry = openEntry(parent, name);
    if (entry === undefined) return false;
    try {
      lchownSync(`${pathOf(parent)}/${name}`, SANDBOX_UID, SANDBOX_UID);
      if (!fstatSync(entry).isDirectory()) return true;
      const names = readdirSync(pathOf(entry));
      left -= names.length;
      return left >= 0 && names.every((inner) => chown(entry, inner));
    } finally {
      closeSync(entry);
    }
  };
  try {
    const parent = openPath(dirname(dir));
    try {
      return chown(parent, basename(dir));
    } finally {
      closeSync(parent);
    }
  } catch {
    return false;
  }
}
