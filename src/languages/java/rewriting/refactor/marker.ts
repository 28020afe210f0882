import { BUG, BUGGY_HEADER, FIXED_ONLY, FOCUS } from "../dual.js";
import { type Code, covers, unwrapped } from "./code.js";

/** An expression or statement marker. */
export interface Marker {
  code: Code;
  buggy: Code;
  fixed: Code;
}

export function asMarker(code: Code): Marker | undefined {
  const isCall = code.is("method_invocation") && code.name === BUG;
  const condition = code.is("if_statement") ? code.field("condition") : undefined;
  if (!isCall && !(condition && unwrapped(condition).text === BUG)) return undefined;
  const [buggy, fixed] = isCall ? code.arguments : [code.field("consequence"), code.field("alternative")];
  return buggy && fixed && { code, buggy, fixed };
}

/** The nodes from `root` down to the first occurrence of `word`, innermost first. */
function around(root: Code, word: string): Code[] {
  const start = root.source.search(new RegExp(`${word.replace("$", "\\$")}\\b`));
  const path: Code[] = [];
  const span = { start, end: start + word.length };
  for (let code: Code | undefined = root; code && start >= 0; code = code.parts.find((part) => covers(part, span))) {
    path.unshift(code);
  }
  return path;
}

export function findMarker(root: Code): Marker | undefined {
  return around(root, BUG).map(asMarker).find(Boolean);
}

/** The method to work on when the bug is a header or a missing method. */
export function findFocus(root: Code): Code | undefined {
  return [...around(root, `@${FOCUS}`), ...around(root, `@${BUGGY_HEADER}`)].find((code) =>
    code.is("method_declaration", "constructor_declaration"),
  );
}

export const isFixedOnly = (method: Code): boolean => method.has(`@${FIXED_ONLY}`);

export function buggyHeader(method: Code): string | undefined {
  return method
    .part("modifiers")
    ?.all("annotation")
    .find((annotation) => annotation.name === BUGGY_HEADER)?.arguments[0]?.text;
}

/** The name that a reader of the buggy twin sees. */
export function shownName(method: Code): string {
  return buggyHeader(method)?.match(/(\w+)\s*\([^()]*\)[^()]*$/)?.[1] ?? method.name;
}

/** An expression as the buggy twin has it, without parentheses. Names come only from this view. */
export function shown(expression: Code): Code {
  const code = unwrapped(expression);
  const marker = code.is("method_invocation") ? asMarker(code) : undefined;
  return marker ? shown(marker.buggy) : code;
}

/** The nodes at and beneath `code` that the buggy twin has. */
export function shownNodes(code: Code): Code[] {
  const marker = asMarker(code);
  return marker ? marker.buggy.all() : [code, ...code.parts.flatMap(shownNodes)];
}
