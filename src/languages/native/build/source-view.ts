import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { copyTree, listTree, type TreeEntry } from "../../../support/tree.js";
import { CODE } from "../code.js";

const COMPILED = ["\x7fELF", "!<arch>\n", "!<thin>\n", "BC\xc0\xde"];

/**
 * Keeps the source as the build left it, with the code that the build generated, since branches lie there too.
 * Compiled files are left out even where they came with the source: an agent gets no target binary.
 */
export async function keepSourceView(stage: string, given: Set<string>, to: string): Promise<void> {
  const shown = ({ path, type }: TreeEntry): boolean => {
    if (type === "dir" || !/^(src|work)\//.test(path)) return false;
    if (!given.has(path) && (!CODE.test(path) || path.includes("/CMakeFiles/"))) return false;
    return type === "link" || !isCompiled(join(stage, path));
  };
  await copyTree(stage, to, listTree(stage).filter(shown));
}

function isCompiled(path: string): boolean {
  const start = Buffer.alloc(8);
  const file = openSync(path, "r");
  try {
    const magic = start.toString("latin1", 0, readSync(file, start));
    return COMPILED.some((prefix) => magic.startsWith(prefix));
  } finally {
    closeSync(file);
  }
}
