import type { Dual, Twins } from "../../../rewriting/contract.js";
import { lineNumber } from "../../../rewriting/lines.js";
import { leftover, wordsOf } from "./leftovers.js";
import { movedBy, sidesOf, withoutFocus } from "./markers.js";
import { isKind, nameOf, spliced, TYPE_KINDS } from "./syntax.js";

export function twins(dual: Dual): Twins {
  const text = withoutFocus(dual);
  const sides = sidesOf(text);
  const fixed = spliced(text, [sides.fixed]);
  let buggy = spliced(text, [sides.buggy]);
  let index = sides.index;

  const suspects = new Set(wordsOf(text.slice(sides.buggy.start, sides.buggy.end)));
  for (let cut = leftover(buggy, fixed, suspects); cut; cut = leftover(buggy, fixed, suspects)) {
    for (const word of wordsOf(buggy.slice(cut.start, cut.end))) suspects.add(word);
    buggy = spliced(buggy, [cut]);
    index = movedBy(cut, index);
  }

  const types = sides.place.ancestors().filter((scope) => isKind(scope, ...TYPE_KINDS));
  const name = [...types.reverse().map(nameOf), sides.name].filter(Boolean).join(".");
  return { buggy, fixed, location: { function: name, line: lineNumber(buggy, index) } };
}
