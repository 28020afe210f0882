import type { Place } from "../execution/coverage/sites.js";

export const asUtf8 = (latin1: string): string => Buffer.from(latin1, "latin1").toString();

const ARGUMENT_LINES = 20;
const TOKEN = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[()]/g;

/** The source at a place. Clang ends a place at a macro's name, so the macro's arguments are added. */
export function textAt(lines: string[], { line, column, endLine, endColumn }: Place): string {
  const start = [...lines.slice(line - 1, endLine - 1), lines[endLine - 1]?.slice(0, endColumn - 1) ?? ""]
    .join("\n")
    .slice(column - 1);
  const rest = lines
    .slice(endLine - 1, endLine + ARGUMENT_LINES)
    .join("\n")
    .slice(endColumn - 1);
  if (/\w$/.test(start) && /^\s*\(/.test(rest)) {
    let depth = 0;
    for (const { 0: token, index } of rest.matchAll(TOKEN)) {
      depth += token === "(" ? 1 : token === ")" ? -1 : 0;
      if (depth === 0) return asUtf8(start + rest.slice(0, index + 1));
    }
  }
  return asUtf8(start);
}
