import { basename } from "node:path";
import type { CodeStyle } from "../../core/language.js";

const TEST_NAME = /^tests?(_.*)?\.py$|_test\.py$/;

export const PYTHON_STYLE: CodeStyle = {
  extensions: [".py"],
  lineComment: "#",
  blocks: "indentation",
  declarationKeywords: ["def", "class"],
  isBytecode: (path) => /\.py[co]$/.test(path),
};

export const isCode = (path: string): boolean => path.endsWith(".py");

export const hasTestName = (path: string): boolean => TEST_NAME.test(basename(path));

/** Whether a class of the file has a test method. pytest needs `conftest.py` whatever it holds. */
export const declaresTests = (path: string, text: string): boolean =>
  basename(path) !== "conftest.py" && /^[ \t]+(async )?def test\w*\(\s*self\b/m.test(text);
