import { readFile, symlink } from "node:fs/promises";
import { machine } from "node:os";
import { join } from "node:path";
import type { Context } from "../core/context.js";
import type { Mount } from "../core/sandbox.js";
import { exec, succeeded } from "../sandbox/exec.js";
import { compilerVersion, llvmTool } from "../setup/toolchain.js";
import { BranchmarkError, throwIfCancelled } from "../support/errors.js";
import { listIfPresent, writeReadable } from "../support/files.js";
import { digestOf } from "../support/hash.js";
import { runOnHost, sharedLibraries } from "../support/host-command.js";
import { packageFile } from "../support/package-files.js";
import { shellQuote } from "../support/text.js";
import { copyTree, digestTree } from "../support/tree.js";
import { GiB } from "../support/units.js";
import { KIT } from "./variants.js";

const RUNTIME = packageFile("runtime/native");
const WRAPPER = packageFile("dist/targets/compiler");

/** What a build gets from us: the compiler wrapper, the Node that runs it, and our objects to link. */
export interface Kit {
  /** Changes whenever the kit would compile something differently. */
  digest: string;
  mounts(): Promise<Mount[]>;
}

export function buildKit(context: Context): Promise<Kit> {
  return context.shared("kit", async () => {
    const digest = digestOf([digestTree(RUNTIME), digestTree(WRAPPER), await compilerVersion(llvmTool("clang"))]);
    const mounts = async (): Promise<Mount[]> => {
      const dir = await context.cache.entry("kits", digestOf([digest, process.execPath]), (dir) =>
        assemble(context, dir),
      );
      const node = [process.execPath, ...(await sharedLibraries([process.execPath]))];
      const outsideRoot = node.filter((path) => !/^\/(usr|lib|lib64)\//.test(path));
      return [{ host: dir, path: KIT }, ...outsideRoot.map((path) => ({ host: path, path }))];
    };
    return { digest, mounts };
  });
}

async function assemble(context: Context, dir: string): Promise<void> {
  await copyTree(RUNTIME, dir);
  await copyTree(WRAPPER, join(dir, "wrapper"));
  await writeReadable(join(dir, "wrapper/package.json"), JSON.stringify({ type: "module" }));
  const launcher = await readFile(join(RUNTIME, "compiler.sh"), "utf8");
  for (const name of ["clang", "clang++"]) {
    await writeReadable(
      join(dir, "bin", name),
      launcher.replace("@NODE@", () => shellQuote(process.execPath)),
      0o755,
    );
  }
  const library = await runOnHost([llvmTool("clang"), `-print-file-name=libclang_rt.fuzzer_no_main-${machine()}.a`]);
  await symlink(library.stdout.trim(), join(dir, "fuzzer_no_main.a"));

  const sources = (await listIfPresent(RUNTIME)).filter((name) => name.endsWith(".c"));
  const result = await exec(context.sandbox, {
    argv: [llvmTool("clang"), "-O2", "-fPIC", "-fno-builtin", "-c", ...sources],
    root: "toolchain",
    mounts: [{ host: dir, path: KIT, writable: true }],
    cwd: KIT,
    limits: { wallSeconds: 600, memoryBytes: 2 * GiB, processes: 64, fileBytes: GiB },
    signal: context.signal,
  });
  throwIfCancelled(context.signal);
  if (!succeeded(result))
    throw new BranchmarkError(
      `clang cannot compile Branchmark's runtime. Run: branchmark doctor\n${result.stderr.text}`,
    );
}
