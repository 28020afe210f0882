// The little that must be read from go.mod and go.work before a Go has been chosen.
import { readFileSync } from "node:fs";
import { decodeText } from "../../support/text.js";

export const readModuleFile = (path: string): string => decodeText(readFileSync(path)).replace(/\/\/.*/g, "");

const WORDS = /"[^"]*"|`[^`]*`|\S+/g;
const unquoted = (word: string): string => word.replace(/^["`]|["`]$/g, "");

/** The version on the `go` line, such as "1.21" or "1.23.4". */
export const requiredVersion = (text: string): string | undefined => /^\s*go\s+(\d+\.\d+\S*)/m.exec(text)?.[1];

/** The folders that a go.work uses. */
export function usedFolders(text: string): string[] {
  const directives = [...text.matchAll(/^\s*use\b\s*(?:\(([^)]*)\)|(.*))/gm)];
  return directives.flatMap(([, block, line]) => (block ?? line ?? "").match(WORDS) ?? []).map(unquoted);
}

/** The folders that take the place of modules. */
export function replacementFolders(text: string): string[] {
  const replacements = [...text.matchAll(/=>(.*)/g)].map(([, rest = ""]) => unquoted(rest.match(WORDS)?.[0] ?? ""));
  return replacements.filter((path) => /^(\.\.?(\/|$)|\/)/.test(path));
}
