import type { CodeStyle } from "../../core/language.js";

const BUILD_INFO = Buffer.from("\xff Go buildinf:", "latin1");

export const GO_STYLE: CodeStyle = {
  extensions: [".go"],
  lineComment: "//",
  blocks: "braces",
  declarationKeywords: ["func", "type", "var", "const"],
  isBytecode: (_, bytes) => bytes.includes(BUILD_INFO),
};

export const isCode = (path: string): boolean => path.endsWith(".go");

export const hasTestName = (path: string): boolean => path.endsWith("_test.go");

export const isTestData = (path: string): boolean => /(^|\/)testdata\//.test(path);

/** Whether a file has code that checks something for a test. The one with `TestMain` sets every test up. */
export const declaresTests = (text: string): boolean =>
  /\btesting\.(T|TB|F)\b/.test(text) && !/^func TestMain\(/m.test(text);
