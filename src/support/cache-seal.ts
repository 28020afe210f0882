// A seal records what an entry of the cache held when it was made. As in git's index, the files' sizes and times are
// compared first, and their contents only where those differ.
import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, type Stats } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { BranchmarkError, systemCode } from "./errors.js";
import { sha256 } from "./hash.js";
import { StoredFormat } from "./stored.js";
import { MiB } from "./units.js";

const Seal = z.object({
  /** A digest of every name, mode, size and time. */
  stamp: z.string(),
  /** A digest of every name and content, and of the owner's permissions. A copy of the entry has the same one. */
  content: z.string(),
  /** How many files and folders the sandbox's user cannot read. */
  private: z.int(),
});
export type Seal = z.infer<typeof Seal>;

export const sealFormat = new StoredFormat("cache-seal", 1, Seal);

/** Where an entry's seal lies. Both paths are from the cache's root. Copy an entry together with its seal. */
export const sealOf = (entry: string): string => join("seals", `${entry}.json`);

/** Returns undefined for a seal that is missing or damaged, so that its entry is made again. */
export async function readSeal(path: string): Promise<Seal | undefined> {
  try {
    return await sealFormat.readIfPresent(path);
  } catch (error) {
    if (error instanceof BranchmarkError) return undefined;
    throw error;
  }
}

/** A folder and all that is in it, parents first. The folder's own path is empty, and the others start with a slash. */
export type Listing = { path: string; stats: Stats }[];

const SIGNS_OF_DAMAGE = new Set<string | undefined>(["ENOENT", "ENOTDIR", "EISDIR", "EACCES", "EINVAL", "EIO"]);

function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (SIGNS_OF_DAMAGE.has(systemCode(error))) return undefined;
    throw error;
  }
}

/** Undefined if the folder cannot be read whole. `onFolder` is called before each folder is read. */
export function listEntry(root: string, onFolder: (path: string) => void = () => {}): Listing | undefined {
  const listing: Listing = [];
  const visit = (path: string, stats: Stats): void => {
    listing.push({ path, stats });
    if (!stats.isDirectory()) return;
    onFolder(root + path);
    for (const name of readdirSync(root + path).sort()) {
      const inner = lstatSync(`${root}${path}/${name}`, { throwIfNoEntry: false });
      if (inner) visit(`${path}/${name}`, inner);
    }
  };
  return unlessDamaged(() => {
    visit("", lstatSync(root));
    return listing;
  });
}

/** A folder's time counts too, since it shows a file that was away for a while. */
export function stampOf(listing: Listing): string {
  return sha256(listing.map(({ path, stats }) => `${path}\0${stats.mode} ${stats.size} ${stats.mtimeMs}\0`).join(""));
}

/** Reads every file. Undefined if one cannot be read. */
export function makeSeal(root: string, listing: Listing): Seal | undefined {
  const hash = createHash("sha256");
  const chunk = Buffer.allocUnsafe(MiB);
  const addFile = (path: string): void => {
    const file = openSync(path, "r");
    try {
      let size = readSync(file, chunk);
      while (size > 0) {
        hash.update(chunk.subarray(0, size));
        size = readSync(file, chunk);
      }
    } finally {
      closeSync(file);
    }
  };
  return unlessDamaged(() => {
    for (const { path, stats } of listing) {
      const size = stats.isDirectory() ? 0 : stats.size;
      hash.update(`${path}\0${stats.mode & TYPE_AND_OWNERS_RIGHTS}\0${size}\0`);
      if (stats.isSymbolicLink()) hash.update(readlinkSync(root + path, "buffer"));
      if (stats.isFile()) addFile(root + path);
    }
    return { stamp: stampOf(listing), content: hash.digest("hex"), private: listing.filter(isPrivate).length };
  });
}

/** The bits of a mode that give the file's type, and whether its owner may read and run it. */
const TYPE_AND_OWNERS_RIGHTS = 0o170500;
const READ_OR_RUN = 0o5;

/** Whether the file's owner may read or run it, and others may not. */
function isPrivate({ stats: { mode } }: Listing[number]): boolean {
  const owners = (mode >> 6) & READ_OR_RUN;
  const others = mode & READ_OR_RUN;
  return (owners & ~others) !== 0;
}

/** Whether an entry has the content that it was made with, and the sandbox's user can read as much of it. */
export function isIntact(current: Seal, original: Seal): boolean {
  return current.content === original.content && current.private <= original.private;
}
