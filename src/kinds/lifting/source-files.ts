import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { sum } from "../../support/collections.js";
import { BranchmarkError } from "../../support/errors.js";
import { listTree } from "../../support/tree.js";
import { formatSize, GiB, KiB, MiB } from "../../support/units.js";
import { obtainSource } from "../../targets/source.js";

export interface SourceFile {
  /** The path from the source's root. */
  path: string;
  bytes: Buffer;
}

/** A larger file is not read: nothing is lifted from it, and no recipe names it. */
export const MAX_FILE_BYTES = 64 * MiB;
const MAX_SOURCE_BYTES = GiB;
const MAX_SEARCHED_BYTES = 4 * MiB;

/** Nothing is lifted from inside a binary file, or a very large one, unless its format is known. */
export const isSearchedText = ({ bytes }: SourceFile): boolean =>
  bytes.length <= MAX_SEARCHED_BYTES && !bytes.subarray(0, KiB).includes(0);

/** The regular files of the source as it was published, before any build changed it, in a fixed order. */
export async function readSourceFiles(context: Context, target: Target): Promise<SourceFile[]> {
  const root = await obtainSource(context, target);
  const files = listTree(root).filter(({ type, size }) => type === "file" && size > 0 && size <= MAX_FILE_BYTES);
  if (sum(files.map(({ size }) => size)) > MAX_SOURCE_BYTES) {
    const limit = formatSize(MAX_SOURCE_BYTES);
    throw new BranchmarkError(`The source of ${target.name} is too large to search for inputs: the limit is ${limit}.`);
  }
  return files.map(({ path }) => ({ path, bytes: readFileSync(join(root, path)) }));
}
