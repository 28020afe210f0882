import { isAuxiliary } from "../../targets/auxiliary.js";
import { isWithin } from "./tree.js";

const TEST_FOLDER = /^(.*?\/)??(tests?|testing|specs?|__tests__)(?=\/)/;
const TOOLING =
  /^types\/|^(setup|conftest|noxfile|versioneer|example|bench(mark)?|gulpfile)\.\w+$|^[^/]*\.(config|conf)\.\w+$/;

const unique = (paths: string[]): string[] => [...new Set(paths)];
const topOf = (path: string): string => path.split("/")[0] ?? path;

export interface GuessedLayout {
  productionFiles: string[];
  testFiles: string[];
  /** The fields of the manifest with these names. */
  production: string[];
  tests: string[];
  missing: string[];
}

/** Sorts a project's source files into code and tests by their paths. */
export function guessLayout(code: string[], hasTestName: (path: string) => boolean): GuessedLayout {
  const own = code.filter((path) => !isAuxiliary(path) && !TOOLING.test(path));
  const isForTests = (path: string): boolean => TEST_FOLDER.test(path) || hasTestName(path);
  const testFiles = own.filter(isForTests);
  const productionFiles = own.filter((path) => !isForTests(path));
  const roots = unique(testFiles.map(testRootOf));
  const tests = roots.filter((root) => !roots.some((other) => other !== root && isWithin(other, root)));
  const production = unique(productionFiles.map(topOf));
  return { productionFiles, testFiles, production, tests, missing: stillMissing(production, tests) };
}

export function stillMissing(production: string[], tests: string[]): string[] {
  const missing: string[] = [];
  if (production.length === 0) missing.push("Name the code's files and folders in production.");
  if (tests.length === 0) missing.push("Name the tests' files and folders in tests.");
  return missing;
}

const testRootOf = (path: string): string => TEST_FOLDER.exec(path)?.[0] ?? topOf(path);
