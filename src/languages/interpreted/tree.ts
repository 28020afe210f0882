import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { TreeEntry } from "../../support/tree.js";

const CACHES =
  /(^|\/)(node_modules|__pycache__|\.(pytest_cache|mypy_cache|ruff_cache|hypothesis|tox|nox|nyc_output|yarn))(\/|$)|\.py[co]$/;
const OUTPUT = new Set(["dist", "build", "coverage", "htmlcov"]);
const TEST_DATA = /(^|\/)_*(tests?|specs?|fixtures?)_*\//;

export const isCache = (path: string): boolean => CACHES.test(path);

/** `root` is a file, a folder or ".". */
export const isWithin = (root: string, path: string): boolean => root === "." || `${path}/`.startsWith(`${root}/`);

/** Installed packages, caches and build output can each hold a clean copy of the code. `named` paths are always kept. */
export function withoutGenerated(root: string, named: string[] = []): (entry: TreeEntry) => boolean {
  return ({ path, type }) => {
    if (named.some((kept) => isWithin(path, kept))) return true;
    const isEnvironment = type === "dir" && existsSync(join(root, path, "pyvenv.cfg"));
    return !isCache(path) && !isEnvironment && !isOutput(root, path, named);
  };
}

/** At the top of the project, or of one of its packages. */
function isOutput(root: string, path: string, named: string[]): boolean {
  if (!OUTPUT.has(basename(path))) return false;
  const parent = dirname(path);
  if (parent === ".") return true;
  const mayBeData = TEST_DATA.test(path) || named.some((kept) => kept !== "." && isWithin(kept, path));
  return !mayBeData && existsSync(join(root, parent, "package.json"));
}
