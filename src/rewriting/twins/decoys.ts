// A decoy is code without a bug that gets the same operators as the bug, so that their traces do not mark the bug.
import type { Dual, NamedLines } from "../contract.js";
import type { ReadFile } from "../dialect.js";
import { lineNumber } from "../text/lines.js";
import { type Splice, spliced } from "../text/splices.js";
import { codeEnd } from "../tree/comments.js";
import { isFunction, nameOf } from "../tree/functions.js";
import { markersIn, statementsOfSide } from "./markers.js";

/** Puts the fixed code on both sides of each marker, so that operators work there and name things by the right code. */
export function withoutBug(read: ReadFile, dual: Dual): Dual | undefined {
  const splices: Splice[] = [];
  for (const marker of markersIn(read(dual).root)) {
    if (marker.kind === "method") return undefined;
    if (marker.kind === "statements" && statementsOfSide(marker.fixed).length === 0) return undefined;
    splices.push(marker.buggy.replacedBy(marker.fixed.text));
  }
  return spliced(dual, splices);
}

export function functionsOf(read: ReadFile, text: string): NamedLines[] {
  const functions = read(text).root.all().filter(isFunction);
  return functions.map((fn) => ({
    name: nameOf(fn),
    first: lineNumber(text, fn.start),
    last: lineNumber(text, codeEnd(fn)),
  }));
}
