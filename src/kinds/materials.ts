import { join } from "node:path";
import type { Context } from "../core/context.js";
import type { NativeTarget } from "../core/target.js";
import type { ProgramMap } from "../execution/coverage/program-map.js";
import type { FunctionSite } from "../execution/coverage/sites.js";
import { buildTarget } from "../languages/native/build/build.js";
import { startingInputs, workspaceFolders } from "../languages/native/build/starting-inputs.js";
import { COVERAGE } from "../languages/native/build/variants.js";
import { entryName, harnessRule } from "../languages/native/harness.js";
import { describeInvocation } from "../languages/native/invocation.js";
import { readInside, UnusableFile } from "../support/files.js";
import { prompt } from "../support/package-files.js";
import { listTree, TREE_LIMITS } from "../support/tree.js";
import { formatDuration, formatSize } from "../support/units.js";
import { MAX_INPUT_BYTES } from "../targets/inputs.js";
import { CODE, inView } from "../targets/source-view.js";

/** The host folders that an agent reads, by their names in its workspace. */
export async function readableFolders(context: Context, target: NativeTarget): Promise<Record<string, string>> {
  return workspaceFolders(await buildTarget(context, target, COVERAGE), await startingInputs(context, target));
}

export const couldBeInput = ({ path, size }: { path: string; size: number }): boolean =>
  size <= MAX_INPUT_BYTES && !CODE.test(path);

/** The files that an agent could hand in as they are. A program that reads text takes code for an input like any other. */
export async function sourceFiles(context: Context, target: NativeTarget): Promise<string[]> {
  const { view } = await buildTarget(context, target, COVERAGE);
  const files = listTree(view).filter(({ type, size }) => type === "file" && size <= MAX_INPUT_BYTES);
  return files.map(({ path }) => join(view, path));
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
  const name = entryName(target);
  return [...map.functions.values()].find(({ site, entries }) => site.name === name && entries.length > 0)?.site;
}

export function harnessTest(target: NativeTarget, map: ProgramMap): (site: FunctionSite) => boolean {
  const files = new Set([...map.functions.values()].map(({ site }) => site.file));
  return harnessRule(target, files, entryPoint(target, map)?.file);
}
