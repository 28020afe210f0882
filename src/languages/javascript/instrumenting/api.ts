import type { Code } from "../../../rewriting/tree/code.js";
import { fullName } from "./syntax.js";

function isPublic(fn: Code): boolean {
  if (fn.enclosing("Function")) return false;
  const name = fullName(fn);
  const isMarkedPrivate = /^private\b/.test(fn.text) || /(^|\.)[_#]/.test(name);
  if (isMarkedPrivate) return false;
  const isExported = fn.enclosing("export_statement") !== undefined || /\b(exports|prototype)\b/.test(name);
  return isExported || fn.is("method_definition");
}

function signatureOf(fn: Code): string {
  const parameters = fn.field("parameters") ?? fn;
  return `${fullName(fn)}/${parameters.parts.length}`;
}

/** Lists what a file exports, and its methods that are not private. A function's entry counts its parameters. */
export function apiOf(root: Code): string[] {
  const functions = root.search("Function").filter(isPublic).map(signatureOf);
  return [...functions, ...root.search("export_specifier").map(({ text }) => text)];
}
