import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import type { Context } from "../core/context.js";
import { BranchmarkError } from "../support/errors.js";
import { checkSize, makeDir, readLimited, statIfPresent, writeReadable } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { TREE_LIMITS } from "../support/tree.js";
import { MiB } from "../support/units.js";
import { SharedFiles } from "./shared-files.js";

export const MAX_INPUT_BYTES = 16 * MiB;

export interface InputFile {
  path: string;
  size: number;
  modifiedMs: number;
}

/**
 * The files that a user means by `paths`: each file, and all under each folder in name order. Hidden entries of a
 * folder are left out, since fuzzers keep their state there. Every size is checked before any input runs.
 */
export function listInputs(
  paths: string[],
  keep = (_path: string, _type: "file" | "dir"): boolean => true,
): InputFile[] {
  const inputs: InputFile[] = [];
  const visitFolder = (path: string, ancestors: string[]): void => {
    const real = realpathSync(path);
    const isLoop = ancestors.includes(real);
    if (isLoop) return;
    if (ancestors.length >= TREE_LIMITS.depth)
      throw new BranchmarkError(`${path} is nested more than ${TREE_LIMITS.depth} deep.`);
    const names = readdirSync(path).filter((name) => !name.startsWith("."));
    for (const name of names.sort()) visit(join(path, name), [...ancestors, real]);
  };
  const visit = (path: string, ancestors: string[]): void => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new BranchmarkError(`${path} does not exist.`);
    const isNamed = ancestors.length === 0;
    if (stats.isDirectory()) {
      if (isNamed || keep(path, "dir")) visitFolder(path, ancestors);
      return;
    }
    if (!stats.isFile()) throw new BranchmarkError(`${path} is not a regular file.`);
    if (!isNamed && !keep(path, "file")) return;
    checkSize(path, stats.size, MAX_INPUT_BYTES);
    inputs.push({ path, size: stats.size, modifiedMs: stats.mtimeMs });
  };
  for (const path of paths) visit(path, []);
  return inputs;
}

/**
 * Replaces each folder among `paths` with those of its files that may be shared. `field` is the field of `target.yaml`
 * that lists the paths.
 */
export async function sharedInputs(
  context: Context,
  field: string,
  paths: string[],
  manifestDir: string,
): Promise<string[]> {
  const inputs: string[] = [];
  for (const path of paths.map((named) => resolve(manifestDir, named))) {
    if (!(await statIfPresent(path))?.isDirectory()) {
      inputs.push(path);
      continue;
    }
    const shared = await SharedFiles.of(path, { manifestDir, tests: ["."] });
    const files = listInputs([path], (inner, type) => shared.keeps({ path: relative(path, inner), type }));
    for (const file of files) inputs.push(file.path);
    shared.report(context, path, `To keep a file, name it in ${field}.`);
  }
  return inputs;
}

/** Seeds keep their names, which tell an agent what they are. */
export async function bundleSeeds(paths: string[], to: string): Promise<void> {
  await makeDir(to);
  for (const { path } of listInputs(paths)) {
    const bytes = await readLimited(path, MAX_INPUT_BYTES);
    const name = basename(path);
    const freeName = existsSync(join(to, name)) ? `${sha256(bytes).slice(0, 8)}-${name}` : name;
    await writeReadable(join(to, freeName), bytes);
  }
}
