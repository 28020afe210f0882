import { readFile, symlink } from "node:fs/promises";
import { machine } from "node:os";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount, Root } from "../../../core/sandbox.js";
import { exec, succeeded } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { listIfPresent, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { packageFile } from "../../../support/package-files.js";
import { shellQuote } from "../../../support/text.js";
import { copyTree, digestTree } from "../../../support/tree.js";
import { GiB } from "../../../support/units.js";
import { LLVM_BIN, llvmTool } from "./llvm.js";
import { askToolchain, compilerIdentity, toolchainNode } from "./tools.js";
import { SUPPORT_DIR } from "./variants.js";

const RUNTIME = packageFile("runtime/native");
/** Its compiled files are digested, so any edit in `compiler/`, even of a comment, invalidates every cached build. */
const WRAPPER = packageFile("dist/languages/native/compiler");

/** What a build gets from us: the compiler wrapper, the Node that runs it, and our objects to link. */
export interface SupportFiles {
  /** Changes whenever these files would compile something differently. */
  digest: string;
  mounts(): Promise<Mount[]>;
}

export function supportFiles(context: Context, root: Root): Promise<SupportFiles> {
  return context.shared(`support files ${JSON.stringify(root)}`, async () => {
    const compiler = await compilerIdentity(context, root, llvmTool("clang"));
    const digest = digestOf([digestTree(RUNTIME), digestTree(WRAPPER), compiler]);
    const mounts = async (): Promise<Mount[]> => {
      const node = await toolchainNode(context, root);
      const key = digestOf([digest, node.path]);
      const dir = await context.cache.entry("kits", key, (dir) => assemble(context, root, node.path, dir));
      return [{ host: dir, path: SUPPORT_DIR }, ...node.mounts];
    };
    return { digest, mounts };
  });
}

async function assemble(context: Context, root: Root, node: string, dir: string): Promise<void> {
  await copyTree(RUNTIME, dir);
  await copyTree(WRAPPER, join(dir, "wrapper"));
  await writeReadable(join(dir, "wrapper/package.json"), JSON.stringify({ type: "module" }));
  const launcher = await readFile(join(RUNTIME, "compiler.sh"), "utf8");
  const script = launcher.replace("@NODE@", () => shellQuote(node)).replace("@LLVM@", LLVM_BIN);
  for (const name of ["clang", "clang++"]) await writeReadable(join(dir, "bin", name), script, 0o755);
  const library = await askToolchain(context, root, [
    llvmTool("clang"),
    `-print-file-name=libclang_rt.fuzzer_no_main-${machine()}.a`,
  ]);
  await symlink(library.trim(), join(dir, "fuzzer_no_main.a"));

  const sources = (await listIfPresent(RUNTIME)).filter((name) => name.endsWith(".c"));
  const result = await exec(context.sandbox, {
    argv: [llvmTool("clang"), "-O2", "-fPIC", "-fno-builtin", "-c", ...sources],
    root,
    mounts: [{ host: dir, path: SUPPORT_DIR, writable: true }],
    cwd: SUPPORT_DIR,
    limits: { wallSeconds: 600, memoryBytes: 2 * GiB, processes: 64, fileBytes: GiB },
    signal: context.signal,
  });
  throwIfCancelled(context.signal);
  if (!succeeded(result))
    throw new BranchmarkError(
      `clang cannot compile Branchmark's runtime. Run: branchmark doctor\n${result.stderr.text}`,
    );
}
