import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bytesOf, byteView } from "../../../support/text.js";
import { namesInZip } from "../../../support/zip.js";

/** The text of a source file without its comments and strings. Only ASCII matters to its readers. */
export function codeOf(root: string, file: string): string {
  return byteView(readFileSync(join(root, file))).replace(/"(?:\\.|[^"\\\n])*"|'"'|\/\/.*|\/\*[\s\S]*?\*\//g, " ");
}

/** The name of a source file's class as jars spell it, such as `org/demo/Parser`. */
export function classOf(root: string, file: string): string {
  const pack = /\bpackage\s+([^\s;]+)\s*;/.exec(codeOf(root, file))?.[1] ?? "";
  return join(...bytesOf(pack).toString().split("."), basename(file, ".java"));
}

export function isConcrete(root: string, file: string): boolean {
  const kinds = /(?:\babstract\s+(?:[\w-]+\s+)*?class|\binterface)\s+([\w$]+)/g;
  return ![...codeOf(root, file).matchAll(kinds)].some(([, name]) => name === basename(file, ".java"));
}

/** The top-level class that a class file or a source file belongs to. */
export const outerClass = (path: string): string => path.replace(/(\$[^/]*)?\.(class|java)$/, "");

const FIRST_ENTRY = "PK\x03\x04";

/** The top-level classes that a jar's directory lists, compiled or not, or undefined if it is no jar. */
export function classesInJar(jar: Buffer): Set<string> | undefined {
  // A launcher script can precede the archive, whose offsets then count either from the script or from the first entry.
  const starts = new Set([0, Math.max(0, jar.indexOf(FIRST_ENTRY))]);
  const listings = [...starts].map((start) => namesInZip(jar.subarray(start))).filter((names) => names !== undefined);
  if (listings.length === 0) return undefined;
  const classFiles = listings.flat().filter((name) => /(?<!-info)\.(class|java)$/.test(name));
  return new Set(classFiles.map(outerClass));
}

/** Whether a path is one of `classes`, under any folder. */
export function isAmong(classes: Set<string>, name: string): boolean {
  const steps = name.split("/");
  return steps.some((_, index) => classes.has(steps.slice(index).join("/")));
}
