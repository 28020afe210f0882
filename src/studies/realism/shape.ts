// A historical bug has no category that could be matched. What its patch does to the code stands in for one.
import { codeOf } from "../../kinds/tokens.js";
import { type Change, FULL_CONTEXT, hunksOf } from "./change.js";

/** The buggy code lacks whole lines, or lacks a part of some, or has something that the working code does not. */
export type Shape = "lacks-lines" | "lacks-words" | "differs";

/** Braces are left out, since those of an indented block depend on where a fragment starts. */
function wordsOf(lines: string[], name: string): string[] {
  const words = codeOf(lines.join("\n"), name).map(({ text }) => text);
  return words.filter((word) => word !== "{" && word !== "}");
}

function isSubsequence(part: string[], whole: string[]): boolean {
  let found = 0;
  for (const word of whole) {
    if (word === part[found]) found++;
  }
  return found === part.length;
}

/** Comments and layout do not count. */
export function shapeOf(change: Change): Shape {
  const hunks = change.flatMap((file) =>
    hunksOf(file, FULL_CONTEXT).map(({ lines }) => {
      const side = (sign: string): string[] => lines.filter((line) => line[0] === sign).map((line) => line.slice(1));
      return { removed: wordsOf(side("-"), file.name), added: wordsOf(side("+"), file.name) };
    }),
  );
  if (hunks.every(({ added }) => added.length === 0)) return "lacks-lines";
  return hunks.every(({ added, removed }) => isSubsequence(added, removed)) ? "lacks-words" : "differs";
}
