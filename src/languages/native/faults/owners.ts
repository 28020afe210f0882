import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Root } from "../../../core/sandbox.js";
import type { Frame } from "../../../execution/faults/contract.js";
import { exec, succeeded } from "../../../sandbox/exec.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "../../../support/errors.js";
import { listTree } from "../../../support/tree.js";
import { GiB, MiB } from "../../../support/units.js";
import { folderOf, fromSourceRoot } from "../../../targets/source-view.js";
import type { Build } from "../build/build.js";
import { llvmTool } from "../build/llvm.js";
import { toolchainOf } from "../build/tools.js";
import { readSections, readSymbols } from "../coverage/elf.js";
import { plainName } from "../coverage/function-names.js";
import type { NativeTarget } from "../definition.js";
import { entryName, harnessRule } from "../harness.js";
import { type Location, Symbolizer } from "./symbolizer.js";

/** Whose code each function of a sanitizer build is. Files are named from the source's root. */
export interface Owners {
  entryFile: string;
  codeFiles: string[];
  frameOf(module: string, location: Location): Frame;
}

/** A target's own definition of one of these is an allocator like the system's. */
const ALLOCATOR =
  /^(malloc|calloc|realloc|reallocarray|free|aligned_alloc|posix_memalign|operator (new|delete)(\[\])?)$/;
const QUALIFIERS = /(?: (?:const|volatile|&&?|\(\.[\w.]+\)))+$/;

/** The system's headers are compiled into a target, and the sanitizers may come with line tables of their own. */
const isTargetSource = (path: string): boolean =>
  path !== "" && !/^\/usr\/|(^|\/)(compiler-rt|sysdeps)\//.test(posix.normalize(path));

export async function ownersOf(context: Context, target: NativeTarget, build: Build): Promise<Owners> {
  const program = `/out/${target.entry.program}`;
  const refuse = (problem: string): never => {
    throw new BranchmarkError(`Crashes of $OUT/${target.entry.program} in ${target.name} cannot be named: ${problem}.`);
  };
  const file = await readFile(build.program);
  let entry: number | undefined;
  try {
    const symbols = readSymbols(readSections(file));
    // This throws if the program was not linked with our runtime.
    symbols.addressOf("branchmark_report_to");
    entry = symbols.functions.find(({ name }) => name === entryName(target))?.address;
  } catch (error) {
    refuse(messageOf(error));
  }
  if (entry === undefined) return refuse(`it has no ${entryName(target)}`);

  const root = toolchainOf(context, target);
  const symbolizer = new Symbolizer(context, root, build.out);
  const located = symbolizer.locate({ module: program, offset: `0x${entry.toString(16)}` });
  const compiled = compiledFiles(context, root, build, program);
  const [paths, locations] = await Promise.all([compiled, located]).finally(() => symbolizer.close());
  const entryPath = locations.at(-1)?.file;
  if (!entryPath) return refuse("it has no debugging symbols. The build must not strip them");
  const relative = (path: string): string => fromSourceRoot(target, posix.resolve(`/src/${folderOf(target)}`, path));
  const files = new Set(paths.filter(isTargetSource).map(relative));
  const entryFile = relative(entryPath);
  const isHarness = harnessRule(target, files, entryFile);
  return {
    entryFile,
    codeFiles: [...files].filter((file) => !isHarness({ name: "", file })),
    frameOf(module, { function: demangled, file }) {
      const name = plainName(demangled.replace(QUALIFIERS, ""));
      if (!module.startsWith("/out/") || !isTargetSource(file) || ALLOCATOR.test(name))
        return { function: name, owner: "other" };
      return { function: name, owner: isHarness({ name, file: relative(file) }) ? "harness" : "target" };
    },
  };
}

async function compiledFiles(context: Context, root: Root, { out }: Build, program: string): Promise<string[]> {
  const libraries = listTree(out).filter(({ path, type }) => type === "file" && /\.so(\.\d+)*$/.test(path));
  const result = await exec(context.sandbox, {
    argv: [llvmTool("llvm-dwarfdump"), "--show-sources", program, ...libraries.map(({ path }) => `/out/${path}`)],
    root,
    mounts: [{ host: out, path: "/out" }],
    limits: { wallSeconds: 600, memoryBytes: 8 * GiB, processes: 64, fileBytes: MiB },
    outputBytes: 64 * MiB,
    signal: context.signal,
  });
  throwIfCancelled(context.signal);
  if (!succeeded(result)) throw new BranchmarkError(`llvm-dwarfdump cannot read ${program}: ${result.stderr.text}`);
  return result.stdout.text.split("\n");
}
