import { hasTestName } from "../code.js";
import type { PythonRunner } from "./runner.js";

export const pytest: PythonRunner = {
  name: "pytest",
  packages: ["pytest"],
  holdsTests: (path, text) => hasTestName(path) && /\btest|Test/.test(text),
  isTimeout({ type, message }) {
    const byPytestTimeout = type === "Failed" && message.startsWith("Timeout");
    const byHypothesis = type === "DeadlineExceeded";
    return byPytestTimeout || byHypothesis;
  },
  command: (options, testFile) => ["python3", "-m", "pytest", "-o", "addopts=", ...options, testFile],
  driver: (options) => ["python3", "-B", "/runtime/python/pytest_runner.py", ...options],
};
