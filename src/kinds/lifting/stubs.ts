import { extname } from "node:path";
import { namesIn } from "./statements.js";

/** What test frameworks and shells usually supply, and a harness does not. */
const HELPER = /^(assert\w*|expect\w*|check|describe|it|test|skip|pass|flunk|print|puts|p)$/;

/** Each stub compares its first two arguments, runs any code that it is given, and lets no error out. */
const STUBS: Record<string, (name: string) => string> = {
  ".rb": (name) => `def ${name}(*a)\n  a[0] == a[1]\n  yield if block_given?\nrescue Exception => e\n  e.inspect\nend`,
  ".js": (name) =>
    `function ${name}(a, b) { try { a == b; if (typeof b == "function") b(); else if (typeof a == "function") a(); } catch (e) {} }`,
  ".lua": (name) => `function ${name}(...) for _, f in ipairs({...}) do pcall(f) end return ... end`,
};

/** Definitions for the helpers that a script calls and does not define. */
export function stubsFor(path: string, script: string): string[] {
  const stub = STUBS[extname(path)];
  if (!stub) return [];
  const defined = new Set(Array.from(script.matchAll(/^(?:def|function) (\w+)/gm), ([, name]) => name));
  return [...new Set(namesIn(script))].filter((name) => HELPER.test(name) && !defined.has(name)).map(stub);
}
