import { join, posix } from "node:path";
import type { FixedFile, GivenFile } from "../core/audit.js";
import { listTree } from "../support/tree.js";

/** The regular files under `dir`, with paths that start with `as`. */
export function filesIn(dir: string, as = ""): GivenFile[] {
  const files = listTree(dir).filter(({ type }) => type === "file");
  return files.map(({ path, size }) => ({ path: posix.join(as, path), host: join(dir, path), size }));
}

/** Those of `given` that show the fixed code in some form, such as a bundle or a backup. */
export async function copiesAmong(fixedFiles: FixedFile[], given: GivenFile[]): Promise<GivenFile[]> {
  // The finder is imported on demand, so that other commands start without the tar library.
  const { findCopies } = await import("./finder.js");
  const copies = findCopies(fixedFiles, given);
  return given.filter(({ path }) => copies.has(path));
}
