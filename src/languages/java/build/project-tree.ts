import { existsSync } from "node:fs";
import { readlink, realpath, rm } from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isInside } from "../../../support/files.js";
import { copyTree, listTree, type TreeEntry } from "../../../support/tree.js";

export const GRADLE_FILES = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

/** Each output folder, and the build files that it lies beside. */
const OUTPUTS = new Map([
  ["target", ["pom.xml"]],
  ["build", GRADLE_FILES],
  [".gradle", GRADLE_FILES],
  [".kotlin", GRADLE_FILES],
]);

/** A project within a Gradle build needs no script of its own. Each task that compiles leaves a folder in `build/tmp`. */
function isOutputOfSubproject(root: string, path: string): boolean {
  if (basename(path) !== "build" || !GRADLE_FILES.some((file) => existsSync(join(root, file)))) return false;
  return ["tmp/compileJava", "tmp/jar", "classes/java"].some((inner) => existsSync(join(root, path, inner)));
}

function isOutput(root: string, path: string): boolean {
  const buildFiles = OUTPUTS.get(basename(path)) ?? [];
  const liesBesideOne = buildFiles.some((file) => existsSync(join(root, dirname(path), file)));
  if (!liesBesideOne && !isOutputOfSubproject(root, path)) return false;
  const isTestData = /(^|\/)src\/[^/]+\/resources\//.test(path);
  const isModule = existsSync(join(root, path, "src"));
  return !isTestData && !isModule;
}

/** The outermost output folder that holds a path, or is that path. */
function outputFolderOf(root: string, path: string): string | undefined {
  const steps = path.split("/");
  const prefixes = steps.map((_, index) => steps.slice(0, index + 1).join("/"));
  return prefixes.find((prefix) => isOutput(root, prefix));
}

/** A filter for a project's tree that leaves out what its builds wrote, but for the folders in `needed`. */
export function withoutOutput(root: string, needed: string[] = []): (entry: TreeEntry) => boolean {
  return ({ path }) => {
    const output = outputFolderOf(root, path);
    if (output === undefined) return true;
    return needed.some((dir) => isInside(output, dir) && (isInside(dir, path) || isInside(path, dir)));
  };
}

/** Copies a project without its builds' output, and without links that dangle or lead out of it. */
export async function copyProject(from: string, to: string, needed: string[] = []): Promise<void> {
  await copyTree(from, to, listTree(from, withoutOutput(from, needed)));
  await removeStrayLinks(to);
}

/** Removes the links that dangle, are absolute, or lead out of `dir`. */
export async function removeStrayLinks(dir: string): Promise<void> {
  const root = await realpath(dir);
  for (const { path } of listTree(dir).filter(({ type }) => type === "link")) {
    const link = join(dir, path);
    const real = await realpath(link).catch(() => undefined);
    if (!real || !isInside(root, real) || isAbsolute(await readlink(link))) await rm(link);
  }
}
