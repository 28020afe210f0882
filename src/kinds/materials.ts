import { join } from "node:path";
import type { Context } from "../core/context.js";
import type { Target } from "../core/target.js";
import type { ProgramMap } from "../execution/coverage/program-map.js";
import type { FunctionSite } from "../execution/coverage/sites.js";
import { coverageOf, isCodeFor } from "../languages/registry.js";
import { readInside, UnusableFile } from "../support/files.js";
import { prompt } from "../support/package-files.js";
import { byteView } from "../support/text.js";
import { listTree, TREE_LIMITS } from "../support/tree.js";
import { formatDuration, formatSize } from "../support/units.js";
import { MAX_INPUT_BYTES } from "../targets/inputs.js";
import { inView, workspaceFolders } from "../targets/source-view.js";

/** The host folders that an agent reads, by their names in its workspace. */
export async function readableFolders(context: Context, target: Target): Promise<Record<string, string>> {
  const coverage = coverageOf(target);
  const { view } = await coverage.build(context);
  const { seedsDir } = await coverage.startingInputs(context);
  return workspaceFolders(view, seedsDir);
}

export const couldBeInput = ({ path, size }: { path: string; size: number }): boolean =>
  size <= MAX_INPUT_BYTES && !isCodeFor("coverage", path);

/**
 * The files that an agent could hand in as they are. A program that reads text takes code for an input like any other.
 */
export async function sourceFiles(context: Context, target: Target): Promise<string[]> {
  const { view } = await coverageOf(target).build(context);
  const files = listTree(view).filter(({ type, size }) => type === "file" && size <= MAX_INPUT_BYTES);
  return files.map(({ path }) => join(view, path));
}

/** Returns a source file's lines as a `byteView`, because columns count bytes. A file that no agent sees has none. */
export function sourceLines(context: Context, target: Target, file: string): Promise<string[]> {
  return context.shared(`lines ${target.buildDigest} ${file}`, async () => {
    const { view } = await coverageOf(target).build(context);
    const bytes = await readInside(view, inView(target, file), TREE_LIMITS.fileBytes).catch((error: unknown) => {
      if (error instanceof UnusableFile) return undefined;
      throw error;
    });
    return bytes ? byteView(bytes).split(/\r\n|\r|\n/) : [];
  });
}

/** Describes for a brief how an input reaches the program, and its limits. */
export function describeRun(target: Target, maxInputBytes: number): string {
  const coverage = coverageOf(target);
  return prompt("input-run", {
    invocation: coverage.describeInvocation(),
    format: target.inputFormat ?? "not described. Work it out from the source.",
    maxInput: formatSize(maxInputBytes),
    cpu: formatDuration(coverage.limits.cpuSeconds),
    memory: formatSize(coverage.limits.memoryBytes),
  });
}

export function entryPoint(target: Target, map: ProgramMap): FunctionSite | undefined {
  const name = coverageOf(target).entryName;
  return [...map.functions.values()].find(({ site, entries }) => site.name === name && entries.length > 0)?.site;
}

/** Returns a test of whether a function belongs to the harness, and not to the program. */
export function harnessTest(target: Target, map: ProgramMap): (site: FunctionSite) => boolean {
  const files = new Set([...map.functions.values()].map(({ site }) => site.file));
  return coverageOf(target).harnessRule(files, entryPoint(target, map)?.file);
}
