import type { Place } from "../execution/coverage/sites.js";
import { bytesOf } from "../support/text.js";

/**
 * Makes a piece of a `byteView` readable. Unlike `decodeText` it is for a fragment, so the first bytes are never taken
 * for a byte order mark.
 */
export const asUtf8 = (view: string): string => bytesOf(view).toString();

const ARGUMENT_LINES = 20;
const TOKEN = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[()]/g;

/** The source at a place. Clang ends a place at a macro's name, so the macro's arguments are added. */
export function textAt(lines: string[], { line, column, endLine, endColumn }: Place): string {
  const lastLine = lines[endLine - 1]?.slice(0, endColumn - 1) ?? "";
  const upToEnd = [...lines.slice(line - 1, endLine - 1), lastLine].join("\n");
  const start = upToEnd.slice(column - 1);
  const fromLastLine = lines.slice(endLine - 1, endLine + ARGUMENT_LINES).join("\n");
  const rest = fromLastLine.slice(endColumn - 1);
  if (/\w$/.test(start) && /^\s*\(/.test(rest)) {
    let depth = 0;
    for (const { 0: token, index } of rest.matchAll(TOKEN)) {
      if (token === "(") depth++;
      if (token === ")") depth--;
      if (depth === 0) return asUtf8(start + rest.slice(0, index + 1));
    }
  }
  return asUtf8(start);
}
