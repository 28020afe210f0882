import type { Dual, Twins } from "../contract.js";
import { leftover, wordsOf } from "./leftovers.js";
import { lineNumber } from "./lines.js";
import { type Sides, sidesOf, withoutFocus } from "./markers.js";
import {
  child,
  FUNCTION_KINDS,
  isKind,
  type Node,
  nameOf,
  type Splice,
  spliced,
  startOf,
  TYPE_KINDS,
} from "./syntax.js";

export function twins(dual: Dual): Twins {
  const text = withoutFocus(dual);
  const sides = sidesOf(text);
  const fixed = spliced(text, [sides.fixed]);
  let buggy = spliced(text, [sides.buggy]);
  let index = bugIndex(sides);

  const lostNames = new Set(wordsOf(text.slice(sides.buggy.start, sides.buggy.end)));
  for (let cut = leftover(buggy, fixed, lostNames); cut; cut = leftover(buggy, fixed, lostNames)) {
    for (const word of wordsOf(buggy.slice(cut.start, cut.end))) lostNames.add(word);
    buggy = spliced(buggy, [cut]);
    index = movedBy(cut, index);
  }
  return { buggy, fixed, location: { function: functionName(sides), line: lineNumber(buggy, index) } };
}

const isWholeMethod = ({ place }: Sides): boolean => isKind(place, "method_declaration");

const hasBuggyHeader = (sides: Sides): boolean => isWholeMethod(sides) && sides.buggy.text !== "";

function bugIndex(sides: Sides): number {
  const { buggy, fixed, place } = sides;
  if (hasBuggyHeader(sides)) return buggy.start + buggy.text.lastIndexOf("(");
  if (isWholeMethod(sides)) return movedBy(buggy, startOf(child(place, "name") ?? place));
  let shared = 0;
  while (shared < buggy.text.length - 1 && buggy.text[shared] === fixed.text[shared]) shared++;
  return buggy.start + shared;
}

function movedBy({ start, end, text }: Splice, index: number): number {
  return index < end ? Math.min(index, start) : index + text.length - (end - start);
}

/** `Outer.Inner.method`, as the buggy twin spells it. */
function functionName(sides: Sides): string {
  const scopes: Node[] = [sides.place, ...sides.place.ancestors()];
  const types = scopes.filter((scope) => isKind(scope, ...TYPE_KINDS)).reverse();
  const name = hasBuggyHeader(sides)
    ? wordsOf(sides.buggy.text.slice(0, sides.buggy.text.lastIndexOf("("))).at(-1)
    : nameOf(scopes.find((scope) => isKind(scope, ...FUNCTION_KINDS)));
  return [...types.map(nameOf), name].filter(Boolean).join(".");
}
