import { join, posix } from "node:path";
import type { FixedFile, GivenFile } from "../core/audit.js";
import { listTree } from "../support/tree.js";

/** The regular files under `dir`, with paths that start with `as`. */
export const filesIn = (dir: string, as = ""): GivenFile[] =>
  listTree(dir).flatMap(({ path, type, size }) =>
    type === "file" ? [{ path: posix.join(as, path), host: join(dir, path), size }] : [],
  );

/** Those of `given` that show the fixed code in some form, such as a bundle or a backup. */
export async function copiesAmong(fixedFiles: FixedFile[], given: GivenFile[]): Promise<GivenFile[]> {
  // It needs the tar library, which other commands should not wait for.
  const { findCopies } = await import("./finder.js");
  const copies = findCopies(fixedFiles, given);
  return given.filter(({ path }) => copies.has(path));
}
