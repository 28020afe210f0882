import type { Files } from "../../core/task.js";

/** Names by which the JDK and common libraries let code see members and stack frames. */
const INTROSPECTION =
  /[sS]tack_?[tT]race|StackWalker|StackFrame|StackOverflow|VirtualMachineError|[rR]eflect|[sS]etAccessible|getDeclared|MethodHandle|VarHandle|ThreadMXBean|getClassContext|dumpStack|dumpThreads|Whitebox|^(?:getMethods?|getFields?|forName|loadClass|Unsafe|FieldUtils|MethodUtils)$/;

/** This prints a stack trace to standard error, where a test cannot read it unless it redirects that stream. */
const PLAIN_PRINT = /\.\s*printStackTrace\s*\(\s*\)/g;
/** This `forName` has nothing to do with classes. */
const CHARSET = /\bCharset\s*\.\s*forName\b/g;
const COMMENT_OR_LITERAL =
  /"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n\r])*"|'(?:\\.|[^'\\\n\r])*'|(\/\/[^\n\r]*|\/\*.*?\*\/)/gs;
/** An escaped backslash is matched too, so that it cannot start a Unicode escape. */
const UNICODE_ESCAPE = /\\\\|\\u+([0-9a-fA-F]{4})/g;
/** javac ignores these characters inside a name. */
const IGNORABLE = /(?![\t-\r])[\p{Cc}\p{Cf}]/gu;
const MAX_SHOWN_LENGTH = 100;

/** Java source as its compiler reads it, without comments. javac decodes Unicode escapes before anything else. */
function codeIn(bytes: Uint8Array): string {
  const text = Buffer.from(bytes).toString();
  const decoded = text.replace(UNICODE_ESCAPE, (whole, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : whole,
  );
  const withoutComments = decoded.replace(COMMENT_OR_LITERAL, (whole, comment?: string) => (comment ? " " : whole));
  return withoutComments.replace(IGNORABLE, "");
}

/**
 * Says how a submission could inspect the running code, if it could. Blind twins hide which code runs only where both
 * use the same functions and fields. Otherwise a test could see the difference in a stack trace or a private field.
 */
export function findIntrospection(tests: Files): string | undefined {
  const submitted = [...tests].map(([path, bytes]) => ({ path, code: codeIn(bytes) }));
  const redirectsErrors = submitted.some(({ code }) => code.includes("setErr"));
  for (const { path, code } of submitted) {
    if (path.endsWith(".class")) return `${path} is a compiled class`;
    if (!path.endsWith(".java")) continue;
    const withoutPrints = redirectsErrors ? code : code.replace(PLAIN_PRINT, "");
    const words: string[] = withoutPrints.replace(CHARSET, "").match(/\w+/g) ?? [];
    const suspect = words.find((word) => INTROSPECTION.test(word));
    if (suspect) return `${path} uses ${suspect.slice(0, MAX_SHOWN_LENGTH)}`;
  }
  return undefined;
}
