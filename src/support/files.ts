import { randomUUID } from "node:crypto";
import { closeSync, constants, fstatSync, type Stats } from "node:fs";
import { chmod, mkdir, open, readdir, rename, rm, stat, unlink } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { openInside, pathOf } from "./descriptors.js";
import { BranchmarkError, namingPath, systemCode } from "./errors.js";
import { runOnHost } from "./host-command.js";
import { formatSize, GiB } from "./units.js";

const ABSENT = new Set<string | undefined>(["ENOENT", "ENOTDIR"]);
const NOT_REGULAR = "is not a regular file";
/** Node refuses a single read of 2 GiB or more. */
const MAX_BYTES_PER_READ = GiB;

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
  const names = await unlessMissing(readdir(dir));
  return names?.sort() ?? [];
}

export function isInside(root: string, path: string): boolean {
  const steps = relative(root, path);
  return steps !== ".." && !steps.startsWith("../");
}

/** Whether `path` lies in one of the folders. All must be relative paths in their normal form. */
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
export const readLimited = (path: string, maxBytes: number): Promise<Buffer> => readAs(path, path, maxBytes);

/** A file that grows meanwhile is read as far as it went when its size was checked. */
async function readAs(shownPath: string, path: string, maxBytes: number): Promise<Buffer> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new UnusableFile(shownPath, NOT_REGULAR);
    checkSize(shownPath, stats.size, maxBytes);
    const bytes = Buffer.alloc(stats.size);
    let filled = 0;
    while (filled < bytes.length) {
      const wanted = Math.min(bytes.length - filled, MAX_BYTES_PER_READ);
      const { bytesRead } = await file.read(bytes, filled, wanted, filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await file.close();
  }
}

/** Reads the file that a descriptor from `openInside` refers to. */
export async function readDescriptor(descriptor: number, shownPath: string, maxBytes: number): Promise<Buffer> {
  if (!fstatSync(descriptor).isFile()) throw new UnusableFile(shownPath, NOT_REGULAR);
  return readAs(shownPath, pathOf(descriptor), maxBytes);
}

/** The errors that a folder's owner can cause for a reader: with permissions, with a long name, or with a lease on a file. */
export const OWNERS_ERRORS = new Set<string | undefined>(["EACCES", "ENAMETOOLONG", "EAGAIN"]);

/**
 * Reads `name` from a folder that untrusted code wrote, and may still be writing. A link that leads out of the folder
 * is refused, whether or not there is a file at its end.
 */
export async function readInside(root: string, name: string, maxBytes: number): Promise<Buffer | undefined> {
  const path = join(root, name);
  try {
    const opened = openInside(root, name);
    if (opened === "missing") return undefined;
    if (opened === "outside") throw new UnusableFile(path, "is a link that leads out of its folder");
    if (opened === "too-deep") throw new UnusableFile(path, "cannot be read (ELOOP)");
    return await unlessMissing(readDescriptor(opened, path, maxBytes).finally(() => closeSync(opened)));
  } catch (error) {
    if (OWNERS_ERRORS.has(systemCode(error))) throw new UnusableFile(path, `cannot be read (${systemCode(error)})`);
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
    throw namingPath(error, path);
  }
}

/** Creates the folder `path` whole or not at all. The caller makes sure that it is the only writer. */
export async function createAtomic<T>(path: string, fill: (dir: string) => Promise<T>): Promise<T> {
  const partial = join(dirname(path), `.${basename(path)}.partial`);
  await removeTree(partial);
  await makeDir(partial);
  try {
    const result = await fill(partial);
    await rename(partial, path);
    return result;
  } catch (error) {
    throw namingPath(error, path);
  } finally {
    await removeTree(partial);
  }
}

/** Creates a folder that the sandbox's user can read, whatever the umask. */
export async function makeDir(path: string): Promise<string> {
  const firstCreated = await mkdir(path, { recursive: true });
  if (firstCreated === undefined) return path;
  for (let dir = path; isInside(firstCreated, dir); dir = dirname(dir)) await chmod(dir, 0o755);
  return path;
}

/** Writes a file that the sandbox's user can read, whatever the umask. */
export async function writeReadable(path: string, data: string | Uint8Array, mode = 0o644): Promise<void> {
  await makeDir(dirname(path));
  await fillAndClose(path, "w", data, mode);
}

/**
 * Like `writeReadable`, for a name directly in a folder that untrusted code writes. A link there is replaced and not
 * followed. If that code has made the name impossible to replace, as by making it a folder, nothing is written.
 */
export async function replaceEntry(dir: string, name: string, data: string | Uint8Array): Promise<void> {
  try {
    await unlessMissing(unlink(join(dir, name)));
    await fillAndClose(join(dir, name), "wx", data, 0o644);
  } catch (error) {
    if (!["EEXIST", "EISDIR", "EACCES"].includes(systemCode(error) ?? "")) throw error;
  }
}

async function fillAndClose(path: string, flags: string, data: string | Uint8Array, mode: number): Promise<void> {
  const file = await open(path, flags);
  try {
    await file.writeFile(data);
    await file.chmod(mode);
  } catch (error) {
    throw namingPath(error, path);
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
    const removal = await runOnHost(["rm", "-rf", "--", path]);
    if (removal.code !== 0) throw error;
  }
}
