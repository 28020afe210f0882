import { basename } from "node:path";
import type { CodeStyle } from "../../core/language.js";

/** Declaration files hold no code that runs. */
const CODE = /(?<!\.d)\.[cm]?[jt]sx?$/;
const TEST_NAME = /(^|[._-])(test|spec)\.[cm]?[jt]sx?$|^test-.*\.[cm]?[jt]sx?$/;

export const JAVASCRIPT: CodeStyle = {
  extensions: [".js", ".mjs", ".cjs", ".jsx"],
  lineComment: "//",
  blocks: "braces",
  declarationKeywords: ["function", "function*", "class", "export const", "var"],
  bundlerOutput: /(?<!\.d)\.([cm]?jsx?|html)$/,
};
export const TYPESCRIPT: CodeStyle = { ...JAVASCRIPT, extensions: [".ts", ".mts", ".cts", ".tsx"] };

export const isCode = (path: string): boolean => CODE.test(path);

export const hasTestName = (path: string): boolean => TEST_NAME.test(basename(path));
