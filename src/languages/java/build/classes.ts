import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bytesOf, byteView } from "../../../support/text.js";

const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|'"'|\/\/.*|\/\*[\s\S]*?\*\//g;
const ABSTRACT_TYPE = /(?:\babstract\s+(?:[\w-]+\s+)*?class|\binterface)\s+([\w$]+)/g;

/** A byte view of a source file, without its comments and strings. */
export function codeOf(root: string, file: string): string {
  return byteView(readFileSync(join(root, file))).replace(STRING_OR_COMMENT, " ");
}

/** The name of a source file's class as jars spell it, such as `org/demo/Parser`. */
export function classOf(root: string, file: string): string {
  const packageView = /\bpackage\s+([^\s;]+)\s*;/.exec(codeOf(root, file))?.[1] ?? "";
  const packageName = bytesOf(packageView).toString();
  return join(...packageName.split("."), basename(file, ".java"));
}

/** Whether the class that a file is named after is neither abstract nor an interface. */
export function isConcrete(root: string, file: string): boolean {
  const abstractTypes = [...codeOf(root, file).matchAll(ABSTRACT_TYPE)].map(([, name]) => name);
  return !abstractTypes.includes(basename(file, ".java"));
}

/** The top-level class that a class file or a source file belongs to. */
export const outerClass = (path: string): string => path.replace(/(\$[^/]*)?\.(class|java)$/, "");

/** Whether a path is one of `classes`, under any folder. */
export function isAmong(classes: Set<string>, name: string): boolean {
  const steps = name.split("/");
  return steps.some((_, index) => classes.has(steps.slice(index).join("/")));
}
