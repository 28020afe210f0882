import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../core/context.js";
import type { NativeTarget } from "../core/target.js";
import type { ProgramMap } from "../execution/native/coverage/program-map.js";
import type { FunctionSite } from "../execution/native/coverage/sites.js";
import { invocation, readsStdin } from "../execution/native/invocation.js";
import { BranchmarkError } from "../support/errors.js";
import { readInside, UnusableFile } from "../support/files.js";
import { prompt } from "../support/package-files.js";
import { shellQuote } from "../support/text.js";
import { TREE_LIMITS } from "../support/tree.js";
import { formatDuration, formatSize } from "../support/units.js";
import { buildTarget } from "../targets/build.js";
import { inView } from "../targets/source-view.js";
import { startingInputs } from "../targets/starting-inputs.js";
import { COVERAGE } from "../targets/variants.js";

/** The host folders that an agent reads, by their names in its workspace. */
export async function readableFolders(context: Context, target: NativeTarget): Promise<Record<string, string>> {
  const { view } = await buildTarget(context, target, COVERAGE);
  const { seedsDir } = await startingInputs(context, target);
  const folders = { src: join(view, "src"), work: join(view, "work"), seeds: seedsDir };
  return Object.fromEntries(Object.entries(folders).filter(([, dir]) => existsSync(dir)));
}

/** A source file's lines, one character a byte because columns count bytes. None if an agent cannot see the file. */
export function sourceLines(context: Context, target: NativeTarget, file: string): Promise<string[]> {
  return context.shared(`lines ${target.buildDigest} ${file}`, async () => {
    const { view } = await buildTarget(context, target, COVERAGE);
    const bytes = await readInside(view, inView(target, file), TREE_LIMITS.fileBytes).catch((error: unknown) => {
      if (error instanceof UnusableFile) return undefined;
      throw error;
    });
    return bytes?.toString("latin1").split(/\r\n|\r|\n/) ?? [];
  });
}

function describeInvocation(target: NativeTarget): string {
  if (target.entry.type === "harness")
    return "The input is passed once to `LLVMFuzzerTestOneInput`, in a fresh process.";
  const command = invocation(target).map(shellQuote).join(" ");
  return `The program runs as \`${command}\`, with the input ${readsStdin(target) ? "on its standard input" : "in that file"}.`;
}

/** For a brief: how an input reaches the program, and its limits. */
export function describeRun(target: NativeTarget, maxInputBytes: number): string {
  return prompt("input-run", {
    invocation: describeInvocation(target),
    format: target.inputFormat ?? "not described. Work it out from the source.",
    maxInput: formatSize(maxInputBytes),
    cpu: formatDuration(target.limits.cpuSeconds),
    memory: formatSize(target.limits.memoryBytes),
  });
}

export function entryPoint(target: NativeTarget, map: ProgramMap): FunctionSite | undefined {
  const name = target.entry.type === "harness" ? "LLVMFuzzerTestOneInput" : "main";
  return [...map.functions.values()].find(({ site, entries }) => site.name === name && entries.length > 0)?.site;
}

/**
 * Unless the target lists its harness files, they are the file with the entry point and those beside `target.yaml`.
 * Where that would be all of the program, only the entry points are the harness.
 */
export function harnessTest(target: NativeTarget, map: ProgramMap): (site: FunctionSite) => boolean {
  const entryFile = target.entry.type === "harness" ? entryPoint(target, map)?.file : undefined;
  const byDefault = (file: string): boolean => file === entryFile || /^\.\.\/[^/]+$/.test(file);
  const files = new Set([...map.functions.values()].map(({ site }) => site.file));
  const unknown = target.harnessFiles?.find((file) => !files.has(file));
  if (unknown !== undefined) {
    throw new BranchmarkError(
      `${target.name}: harnessFiles: no function was compiled from ${unknown}. The entry point is in ${entryPoint(target, map)?.file}.`,
    );
  }
  const hasOtherCode = ![...files].every(byDefault);
  return ({ name, file }) =>
    name.startsWith("LLVMFuzzer") ||
    (target.harnessFiles ? target.harnessFiles.includes(file) : hasOtherCode && byDefault(file));
}
