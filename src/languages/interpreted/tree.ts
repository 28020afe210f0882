import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { BranchmarkError } from "../../support/errors.js";
import type { TreeEntry } from "../../support/tree.js";
import type { InterpretedManifest } from "../../targets/manifest.js";

const CACHES =
  /(^|\/)(node_modules|__pycache__|\.(pytest_cache|mypy_cache|ruff_cache|hypothesis|tox|nox|nyc_output|yarn))(\/|$)|\.py[co]$/;
const OUTPUT = new Set(["dist", "build", "coverage", "htmlcov"]);

const NODE_TEST_NAME = /(^|[._-])(test|spec)\.[cm]?[jt]sx?$|^test-.*\.[cm]?[jt]sx?$/;
const PYTHON_TEST_NAME = /^tests?(_.*)?\.py$|_test\.py$/;

export const NODE_CODE = /(?<!\.d)\.[cm]?[jt]sx?$/;
export const PYTHON_CODE = /\.py$/;

export const isCache = (path: string): boolean => CACHES.test(path);

export const hasTestName = (path: string): boolean =>
  NODE_TEST_NAME.test(basename(path)) || PYTHON_TEST_NAME.test(basename(path));

/** `root` is a file, a folder or ".". */
export const isWithin = (root: string, path: string): boolean => root === "." || `${path}/`.startsWith(`${root}/`);

/** Installed packages, caches and build output can each hold a clean copy of the code. `named` paths are always kept. */
export function withoutGenerated(root: string, named: string[] = []): (entry: TreeEntry) => boolean {
  return ({ path, type }) => {
    if (named.some((kept) => isWithin(path, kept))) return true;
    const isEnvironment = type === "dir" && existsSync(join(root, path, "pyvenv.cfg"));
    return !isCache(path) && !isEnvironment && !OUTPUT.has(path);
  };
}

export async function checkRoots(manifest: InterpretedManifest, folders: string[]): Promise<void> {
  for (const field of ["production", "tests"] as const) {
    const missing = manifest[field].find((path) => !folders.some((folder) => existsSync(join(folder, path))));
    if (missing) throw new BranchmarkError(`${field}: the source has no ${missing}.`);
  }
}
