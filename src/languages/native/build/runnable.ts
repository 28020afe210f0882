// A folder from which an agent can run a build, in a sandbox that has none of the toolchain's libraries.
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Context } from "../../../core/context.js";
import { makeDir, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { packageFile } from "../../../support/package-files.js";
import { copyTree, listTree } from "../../../support/tree.js";
import type { NativeTarget } from "../definition.js";
import { askToolchain, toolchainOf } from "./tools.js";

/** The shell script that starts the program. It finds the build in `out`, and other libraries in `lib`, beside itself. */
export interface Launcher {
  name: string;
  script: string;
}

export function runnableFolder(
  context: Context,
  target: NativeTarget,
  out: string,
  { name, script }: Launcher,
): Promise<string> {
  return context.cache.entry("fuzzers", digestOf([basename(dirname(out)), script]), async (dir) => {
    const needed = listTree(out).filter(({ path }) => path === target.entry.program || /\.so(\.\d+)*$/.test(path));
    await copyTree(out, join(dir, "out"), needed);
    // The script copies the program's libraries except the C library. The agent's root has one that matches its loader.
    const copier = await readFile(packageFile("runtime/shell/libraries.sh"), "utf8");
    const argv = ["sh", "-c", copier, "sh", `/out/${target.entry.program}`, "/copies"];
    const mounts = [
      { host: out, path: "/out" },
      { host: await makeDir(join(dir, "lib")), path: "/copies", writable: true },
    ];
    await askToolchain(context, toolchainOf(context, target), argv, { mounts });
    await writeReadable(join(dir, name), script, 0o755);
  });
}
