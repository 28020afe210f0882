// A build's view is its source as an agent may see it: `src/NAME/` is the source, the harness's files lie beside that,
// and `work/` has the code that the build generated elsewhere.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Target } from "../core/target.js";

type Placed = Pick<Target, "name"> & { sourceFolder?: string };

/** The source's folder in `$SRC`. */
export const folderOf = ({ name, sourceFolder }: Placed): string => sourceFolder ?? name;

/** Tasks name a file from the root of the source, so a harness beside it is `../harness.c`. */
export function fromSourceRoot(target: Placed, compilerPath: string): string {
  return posix.relative(`/src/${folderOf(target)}`, compilerPath);
}

/** The same file's path in the view, which is also its path in an agent's workspace. */
export function inView(target: Placed, file: string): string {
  return posix.resolve(`/src/${folderOf(target)}`, file).slice(1);
}

/** The host folders that an agent reads, by their names in its workspace. */
export function workspaceFolders(view: string, seedsDir: string): Record<string, string> {
  const folders = { src: join(view, "src"), work: join(view, "work"), seeds: seedsDir };
  return Object.fromEntries(Object.entries(folders).filter(([, dir]) => existsSync(dir)));
}
