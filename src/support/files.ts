import { randomUUID } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { chmod, mkdir, open, readdir, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { BranchmarkError, systemCode } from "./errors.js";
import { runOnHost } from "./host-command.js";
import { formatSize } from "./units.js";

const ABSENT = new Set<string | undefined>(["ENOENT", "ENOTDIR"]);

/** The result of a file operation, or undefined where the file does not exist. */
export async function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (ABSENT.has(systemCode(error))) return undefined;
    throw error;
  }
}

export const statIfPresent = (path: string): Promise<Stats | undefined> => unlessMissing(stat(path));

export async function listIfPresent(dir: string): Promise<string[]> {
  return ((await unlessMissing(readdir(dir))) ?? []).sort();
}

export function isInside(root: string, path: string): boolean {
  const steps = relative(root, path);
  return steps !== ".." && !steps.startsWith("../");
}

/** For relative paths in their normal form. */
export function isUnder(folders: string[], path: string): boolean {
  return folders.some((folder) => folder === "." || path.startsWith(`${folder}/`));
}

/** The file is there, and cannot be taken as it is. */
export class UnusableFile extends BranchmarkError {
  constructor(
    path: string,
    readonly problem: string,
  ) {
    super(`${path} ${problem}.`);
  }
}

export function checkSize(path: string, size: number, maxBytes: number): void {
  if (size > maxBytes) {
    throw new UnusableFile(
      path,
      `is too large: ${size.toLocaleString("en-US")} bytes, and the limit is ${formatSize(maxBytes)}`,
    );
  }
}

/** Reads a regular file. It refuses a larger one before reading it, and never blocks on a pipe. */
export async function readLimited(path: string, maxBytes: number, flags = 0): Promise<Buffer> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | flags);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new UnusableFile(path, "is not a regular file");
    checkSize(path, stats.size, maxBytes);
    return await file.readFile();
  } finally {
    await file.close();
  }
}

/** Reads `name` from a folder that untrusted code wrote. A link that leads out of the folder is refused. */
export async function readInside(root: string, name: string, maxBytes: number): Promise<Buffer | undefined> {
  const path = join(root, name);
  try {
    const real = await unlessMissing(realpath(path));
    if (real === undefined) return undefined;
    if (!isInside(await realpath(root), real)) throw new UnusableFile(path, "is a link that leads out of its folder");
    return await unlessMissing(readLimited(real, maxBytes, constants.O_NOFOLLOW));
  } catch (error) {
    const code = systemCode(error) ?? "";
    if (["ELOOP", "EACCES", "ENXIO", "ENAMETOOLONG"].includes(code))
      throw new UnusableFile(path, `cannot be read (${code})`);
    throw error;
  }
}

const temporaryBeside = (path: string): string => join(dirname(path), `.${basename(path)}.${randomUUID()}.tmp`);

/** After a crash at any moment, `path` holds its old content or its new content. */
export async function writeAtomic(path: string, data: string | Uint8Array): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporary = temporaryBeside(path);
  try {
    const file = await open(temporary, "wx");
    try {
      await file.writeFile(data);
      await file.datasync();
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

/** Creates the folder `path` whole or not at all. The caller makes sure that it is the only writer. */
export async function createAtomic(path: string, fill: (dir: string) => Promise<void>): Promise<void> {
  const partial = join(dirname(path), `.${basename(path)}.partial`);
  await removeTree(partial);
  await makeDir(partial);
  try {
    await fill(partial);
    await rename(partial, path);
  } finally {
    await removeTree(partial);
  }
}

/** Creates a folder that the sandbox's user can read, whatever the umask. */
export async function makeDir(path: string): Promise<string> {
  const first = await mkdir(path, { recursive: true });
  for (let dir = path; first !== undefined && isInside(first, dir); dir = dirname(dir)) await chmod(dir, 0o755);
  return path;
}

/** Writes a file that the sandbox's user can read, whatever the umask. */
export async function writeReadable(path: string, data: string | Uint8Array, mode = 0o644): Promise<void> {
  await makeDir(dirname(path));
  const file = await open(path, "w");
  try {
    await file.writeFile(data);
    await file.chmod(mode);
  } finally {
    await file.close();
  }
}

export async function removeTree(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch (error) {
    // Sandboxed code can leave folders that nobody may enter, or nest them deeper than a path can say.
    await runOnHost(["chmod", "-R", "u+rwX", "--", path]);
    if ((await runOnHost(["rm", "-rf", "--", path])).code !== 0) throw error;
  }
}
