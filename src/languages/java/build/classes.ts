import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bytesOf, byteView } from "../../../support/text.js";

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

/** Whether a path is one of `classes`, under any folder. */
export function isAmong(classes: Set<string>, name: string): boolean {
  const steps = name.split("/");
  return steps.some((_, index) => classes.has(steps.slice(index).join("/")));
}
