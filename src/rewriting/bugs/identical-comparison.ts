import type { Dialect } from "../dialect.js";
import { split } from "../naming/words.js";
import { covers } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { isDescribed } from "../tree/comments.js";
import {
  argumentsOf,
  calledName,
  hasSideEffect,
  isComparison,
  isConstant,
  lastName,
  ownerOf,
  receiverOf,
  spelling,
} from "../tree/expressions.js";
import { loopOf } from "../tree/statements.js";
import type { BugType } from "./bug-type.js";
import { type Change, type Mutation, mutation, replaceExpression } from "./mutation.js";

const COMPARING_METHODS =
  /^(localeCompare|compare\w*|(is|are|not|deep|content)_?[eE]quals?|equals?|equalsIgnoreCase|eq|cmp|isclose|issubset|issuperset)$/;

/** Words that only say which side of a comparison a value is on. */
const SIDE_WORDS =
  /^(other|that|this|self|their|left|right|lhs|rhs|first|second|old|new|prev|previous|next|last|expected|actual|a|b)$/;
const PAIRED_NAMES = ["x y", "i j"];

/** What `_size`, `mSize`, `other.size`, `getSize()` and `leftSize` have in common. */
export function stemOf(code: Code): string {
  const name = lastName(code) || calledName(code);
  const words = split(name.replace(/^(m|get|is)(?=[A-Z])/, ""));
  return words.filter((word) => !SIDE_WORDS.test(word)).join(" ");
}

function areAlike({ types }: Dialect, left: Code, right: Code): boolean {
  const isFixed = (side: Code): boolean => isConstant(side) || isConstant(ownerOf(side) ?? receiverOf(side) ?? side);
  if (isFixed(left) || isFixed(right) || spelling(left) === spelling(right)) return false;
  if (left.is("Subscript") && right.is("Subscript")) return true;
  const isNamed = (side: Code): boolean => side.is("Name", "Member", "Call");
  if (!isNamed(left) || !isNamed(right)) return false;

  const stems = [stemOf(left), stemOf(right)].sort();
  if (left.is("Call") || right.is("Call")) return stems[0] !== "" && stems[0] === stems[1];
  const differInType = left.is("Name") && right.is("Name") && types.ofValue(left) !== types.ofValue(right);
  return !differInType && (stems[0] === stems[1] || PAIRED_NAMES.includes(stems.join(" ")));
}

/** One side of a comparison becomes a copy of the other. */
export function copyingOneSide(dialect: Dialect, comparison: Code, [left, right]: (Code | undefined)[]): Mutation[] {
  if (!left || !right || !areAlike(dialect, left, right)) return [];
  // `a.next() == a.next()` would still compare two values.
  if (hasSideEffect(left) || hasSideEffect(right)) return [];
  const endsLoop = covers(loopOf(comparison)?.field("condition") ?? left, comparison);
  if (endsLoop || isDescribed(right) || dialect.types.narrows(comparison)) return [];

  const copying = (kept: Code, lost: Code): Change => {
    // People forget the `other.` of `this.x == other.x` more often than they write `this.` twice.
    const copy = dialect.write.unqualified?.(kept) ?? kept.text;
    return replaceExpression(comparison, comparison.edited(lost.replacedBy(copy)));
  };
  const form = comparison.is("Call") ? "call" : "operator";
  return [mutation(form, comparison, copying(left, right), copying(right, left))];
}

/** The two values that an operator or a call compares. */
function comparedBy(code: Code): (Code | undefined)[] {
  if (isComparison(code)) return code.parts;
  const values = COMPARING_METHODS.test(calledName(code)) ? argumentsOf(code) : [];
  if (values.length === 1) return [receiverOf(code), ...values];
  return values.length === 2 ? values : [];
}

export const identicalComparison: BugType = {
  name: "identical-comparison",
  title: "Comparison of identical values",
  category: "api-contract",
  likelyForms: [],
  description: "A comparison has the same value on both sides, so it always gives the same answer.",
  mutations: (dialect) =>
    dialect.root.all("Binary", "Call").flatMap((code) => copyingOneSide(dialect, code, comparedBy(code))),
};
