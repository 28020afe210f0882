import { escapeRegExp } from "../../../support/text.js";
import { hasTestName } from "../code.js";
import type { Settings } from "../environment/settings.js";
import type { PythonRunner } from "./runner.js";

const SUPPORT_FILE = /(^|\/)(conftest|__init__)\.py$/;
const UNITTEST_CASE = /^\s*class\s.*\(.*Test|^def load_tests\b/m;

/** As in pytest's `python_files`, `*` stands for any text, and the pattern for the end of a path. */
function matches(pattern: string, path: string): boolean {
  return new RegExp(`(^|/)${pattern.split("*").map(escapeRegExp).join("[^/]*")}$`).test(path);
}

function holdsTests(path: string, text: string, { testPatterns, usesUnittest }: Settings): boolean {
  if (hasTestName(path) && /\btest|Test/.test(text)) return true;
  if (SUPPORT_FILE.test(path) || text.trim() === "") return false;
  const isFoundByUnittest = usesUnittest && matches("test*.py", path) && UNITTEST_CASE.test(text);
  return isFoundByUnittest || testPatterns.some((pattern) => matches(pattern, path));
}

export const pytest: PythonRunner = {
  name: "pytest",
  // Earlier versions cannot rewrite assertions on Python 3.10.
  packages: ["pytest>=6.2.5"],
  holdsTests,
  isTimeout({ type, message }) {
    const byPytestTimeout = type === "Failed" && message.startsWith("Timeout");
    const byHypothesis = type === "DeadlineExceeded";
    return byPytestTimeout || byHypothesis;
  },
  command({ own, settings }, testFile) {
    return ["python3", "-m", "pytest", "-o", "addopts=", ...settings.addopts, ...own, testFile];
  },
  preparation: ["python3", "-B", "/runtime/python/import_cache.py"],
  driver({ own, settings: { addopts, usesUnittest } }) {
    return ["python3", "-B", "/runtime/python/pytest_runner.py", JSON.stringify({ addopts, usesUnittest }), ...own];
  },
};
