import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { byteView } from "../../../support/text.js";
import { copyTree, listTree, type TreeEntry } from "../../../support/tree.js";
import { CODE } from "../code.js";

/** The first bytes of an ELF file, an archive, a thin archive and LLVM bitcode. */
const COMPILED = ["\x7fELF", "!<arch>\n", "!<thin>\n", "BC\xc0\xde"];
const MAGIC_BYTES = 8;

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
  const start = Buffer.alloc(MAGIC_BYTES);
  const file = openSync(path, "r");
  try {
    const length = readSync(file, start);
    const magic = byteView(start.subarray(0, length));
    return COMPILED.some((prefix) => magic.startsWith(prefix));
  } finally {
    closeSync(file);
  }
}
