import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { packageFile } from "../../../support/package-files.js";
import { copyTree, digestTree, listTree } from "../../../support/tree.js";
import { isCache } from "../tree.js";

/**
 * Mounts a copy of `runtime/python` and `runtime/javascript` that the sandbox's user can read, however Branchmark is
 * installed. The copy's folder is named by its digest.
 */
export function runtimeMount(context: Context): Promise<Mount> {
  return context.shared("interpreted runtime", async () => {
    const from = packageFile("runtime");
    const entries = listTree(from, ({ path }) => /^(python|javascript)\b/.test(path) && !isCache(path));
    const host = await context.cache.entry("runtimes", digestTree(from, entries), (dir) =>
      copyTree(from, dir, entries),
    );
    return { host, path: "/runtime" };
  });
}

/** A folder with the script that a test gets in place of `program`. */
export async function launcherMount(context: Context, program: string): Promise<Mount> {
  const script = await readFile(packageFile(`runtime/python/${program}_launcher.py`), "utf8");
  const host = await context.cache.entry("runtimes", digestOf(script), (dir) =>
    writeReadable(join(dir, program), script, 0o755),
  );
  return { host, path: "/launcher" };
}
