import { readFileSync } from "node:fs";
import { basename, join } from "node:path";

/** The text of a source file without its comments and strings. Only ASCII matters to its readers. */
export function codeOf(root: string, file: string): string {
  return readFileSync(join(root, file), "latin1").replace(/"(?:\\.|[^"\\\n])*"|'"'|\/\/.*|\/\*[\s\S]*?\*\//g, " ");
}

/** The name of a source file's class as jars spell it, such as `org/demo/Parser`. */
export function classOf(root: string, file: string): string {
  const pack = /\bpackage\s+([^\s;]+)\s*;/.exec(codeOf(root, file))?.[1] ?? "";
  return join(...Buffer.from(pack, "latin1").toString().split("."), basename(file, ".java"));
}

export function isConcrete(root: string, file: string): boolean {
  const kinds = /(?:\babstract\s+(?:[\w-]+\s+)*?class|\binterface)\s+([\w$]+)/g;
  return ![...codeOf(root, file).matchAll(kinds)].some(([, name]) => name === basename(file, ".java"));
}

/** The top-level class that a class file or a source file belongs to. */
export const outerClass = (path: string): string => path.replace(/(\$[^/]*)?\.(class|java)$/, "");

const DIRECTORY_ENTRY = Buffer.from("PK\x01\x02", "latin1");
const DIRECTORY_END = Buffer.from("PK\x05\x06", "latin1");

/** The top-level classes that a jar's directory lists, compiled or not, or undefined if it is no jar. */
export function classesInJar(jar: Buffer): Set<string> | undefined {
  const end = jar.lastIndexOf(DIRECTORY_END);
  if (end < 0 || end + 22 > jar.length) return undefined;
  const classes = new Set<string>();
  // A launcher script can precede the archive, and Zip64 puts 76 more bytes after the directory.
  let at = jar.indexOf(DIRECTORY_ENTRY, Math.max(0, end - jar.readUInt32LE(end + 12) - 76));
  while (at >= 0 && at + 46 <= end) {
    const nameEnd = at + 46 + jar.readUInt16LE(at + 28);
    const name = jar.toString("utf8", at + 46, nameEnd);
    if (/(?<!-info)\.(class|java)$/.test(name)) classes.add(outerClass(name));
    at = jar.indexOf(DIRECTORY_ENTRY, nameEnd);
  }
  return classes;
}

/** Whether a path is one of `classes`, under any folder. */
export function isAmong(classes: Set<string>, name: string): boolean {
  const steps = name.split("/");
  return steps.some((_, index) => classes.has(steps.slice(index).join("/")));
}
