import type { CodeStyle } from "../../core/language.js";

const CLASS_FILE_MAGIC = "cafebabe";

export const JAVA: CodeStyle = {
  extensions: [".java"],
  lineComment: "//",
  blocks: "braces",
  declarationKeywords: ["class"],
  isBytecode: (_, bytes) => bytes.toString("hex", 0, 4) === CLASS_FILE_MAGIC,
};

export const declaresTests = (text: string): boolean => /@[\w.]*Test\w*\b|\bvoid\s+test/.test(text);
