import type { Files } from "../../core/task.js";

/** The JDK's ways to see members and stack frames, and what libraries call their own. */
const INTROSPECTION =
  /[sS]tack_?[tT]race|StackWalker|StackFrame|StackOverflow|VirtualMachineError|[rR]eflect|[sS]etAccessible|getDeclared|MethodHandle|VarHandle|ThreadMXBean|getClassContext|dumpStack|dumpThreads|Whitebox|^(?:getMethods?|getFields?|forName|loadClass|Unsafe|FieldUtils|MethodUtils)$/;

/** The only stack trace that a test can print without reading it is one to the standard error, if it leaves that alone. */
const PLAIN_PRINT = /\.\s*printStackTrace\s*\(\s*\)/g;
/** It has nothing to do with classes. */
const CHARSET = /\bCharset\s*\.\s*forName\b/g;
const COMMENT_OR_LITERAL =
  /"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n\r])*"|'(?:\\.|[^'\\\n\r])*'|(\/\/[^\n\r]*|\/\*.*?\*\/)/gs;

/** Java source as its compiler reads it: escapes come first, and a name may hold characters that count for nothing. */
function codeIn(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString()
    .replace(/\\\\|\\u+([0-9a-fA-F]{4})/g, (whole, hex) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : whole,
    )
    .replace(COMMENT_OR_LITERAL, (whole, comment) => (comment ? " " : whole))
    .replace(/(?![\t-\r])[\p{Cc}\p{Cf}]/gu, "");
}

/**
 * Blind twins hide which code runs only where both have the same functions and fields in use. Where they do not, a test
 * could see the difference in a stack trace or a private field, so one that names a way to look is not taken on trust.
 */
export function findIntrospection(tests: Files): string | undefined {
  const submitted = [...tests].map(([path, bytes]) => ({ path, code: codeIn(bytes) }));
  const redirects = submitted.some(({ code }) => code.includes("setErr"));
  for (const { path, code } of submitted) {
    if (path.endsWith(".class")) return `${path} is a compiled class`;
    const read = (redirects ? code : code.replace(PLAIN_PRINT, "")).replace(CHARSET, "");
    const word = path.endsWith(".java") ? read.match(/\w+/g)?.find((one) => INTROSPECTION.test(one)) : undefined;
    if (word) return `${path} uses ${word.slice(0, 100)}`;
  }
  return undefined;
}
