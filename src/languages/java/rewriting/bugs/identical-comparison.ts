import type { BugType } from "../../../../rewriting/contract.js";
import { argumentsOf, child, contains, edited, findKinds, isKind, type Node, nameOf, replacing } from "../syntax.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { isComparison, sides } from "./conditions.js";
import { markExpression } from "./marking.js";
import { callsTo, isCommented, loopOf, statementOf } from "./statements.js";
import { hasSideEffect, isConstant, orphansVariable, spelling, stemOf, typeOf, variableOf } from "./variables.js";

const COMPARERS =
  /(?:content|deep)Equals|equals(?:IgnoreCase)?|compare(?:To(?:IgnoreCase)?)?|(?:not|is|are)Equal|append/;
const ROLES = /^(?:other|that|this|their|left|right|first|second|old|new|expected|actual)|(?:\d|Left|Right|[A-B])$/g;
const PAIRS = ["a b", "x y", "lhs rhs"];

export const identicalComparison: BugType = bugType("identical-comparison", ({ text, root }: Source): Slip[] =>
  [...findKinds(root, "binary_expression").filter(isComparison), ...callsTo(root, COMPARERS)].flatMap((comparison) => {
    const [left, right] = compared(comparison);
    if (!left || !right || !areAlike(left, right) || !isRepeatable(comparison)) return [];
    if (endsLoop(comparison) || isCommented(text, right)) return [];
    const variants = [copying(comparison, left, right), copying(comparison, right, left)].flat();
    return [{ form: isComparison(comparison) ? "operator" : "call", at: right, variants }];
  }),
);

function compared(comparison: Node): (Node | undefined)[] {
  if (isComparison(comparison)) return sides(comparison);
  const [receiver, values] = [child(comparison, "object"), argumentsOf(comparison)];
  if (nameOf(comparison) !== "append")
    return values.length === 1 ? [receiver, ...values] : values.length === 2 ? values : [];
  const builder = receiver && (typeOf(receiver) ?? receiver.text());
  return values.length === 2 && /^(?:new )?(?:Equals|CompareTo)Builder\b/.test(builder ?? "") ? values : [];
}

function areAlike(left: Node, right: Node): boolean {
  if (
    [left, right].some((side) => isConstant(side) || isConstant(child(side, "object") ?? side)) ||
    spelling(left) === spelling(right)
  )
    return false;
  if (isKind(left, "array_access") && isKind(right, "array_access")) return true;
  if (isKind(left, "identifier") && isKind(right, "identifier")) {
    const [a, b] = [left, right].map((name) => name.text().replace(ROLES, "").toLowerCase());
    return (a === b || PAIRS.includes(`${a} ${b}`)) && typeOf(left) === typeOf(right);
  }
  return stemOf(left) !== "" && stemOf(left) === stemOf(right);
}

/** `a.next() == a.next()` compares two values. */
const isRepeatable = (comparison: Node): boolean =>
  !hasSideEffect(comparison) && callsTo(comparison, /(?:next|read|poll|pop|remove|take)\w*|previous/).length === 0;

function endsLoop(comparison: Node): boolean {
  const condition = child(loopOf(comparison), "condition");
  return condition !== undefined && contains(condition, comparison);
}

function copying(comparison: Node, kept: Node, lost: Node): Slip["variants"] {
  const copy = unqualified(kept);
  if (orphansVariable([lost], copy)) return [];
  const isValue = !statementOf(comparison) && nameOf(comparison) !== "append";
  return [isValue ? markExpression(comparison, edited(comparison, replacing(lost, copy))) : markExpression(lost, copy)];
}

/** People forget the `other.` of `this.x == other.x` more often than they write `this.` twice. */
function unqualified(value: Node): string {
  const field = isKind(child(value, "object"), "this") ? child(value, "field") : undefined;
  return field && variableOf(field)?.isField ? field.text() : value.text();
}
