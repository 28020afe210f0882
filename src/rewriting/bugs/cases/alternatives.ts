// A condition lacks one of the things that it should allow or require.
import type { Dialect } from "../../dialect.js";
import type { Code } from "../../tree/code.js";
import { isDescribed } from "../../tree/comments.js";
import {
  binary,
  calledName,
  chainsIn,
  conditionOf,
  hasSideEffect,
  isTested,
  operandsOf,
  operatorOf,
  receiverOf,
  withParentheses,
} from "../../tree/expressions.js";
import { functionOf } from "../../tree/functions.js";
import { withoutOperand } from "../editing/conditions.js";
import { withoutItem } from "../editing/items.js";
import { type Mutation, mutation, replaceExpression } from "../mutation.js";
import { nullTest } from "../nulls/tests.js";

/** A fix adds its operand at the end, so only the last is taken away. */
export function forgottenOperands({ root, types }: Dialect): Mutation[] {
  return chainsIn(root).flatMap((chain) => {
    const last = operandsOf(chain).at(-1);
    if (!last || operatorOf(chain) === "??" || !isTested(chain) || isDescribed(chain)) return [];
    if (hasSideEffect(last) || nullTest(last)?.isExact || types.narrows(last)) return [];
    const buggy = withoutOperand(chain, last);
    // Two branches with one condition would show that something is gone.
    const conditions = functionOf(chain)?.all("If", "ElseIf").map(conditionOf) ?? [];
    if (conditions.some((condition) => condition?.text === buggy)) return [];
    const [first, , third] = operandsOf(chain);
    const needsNoParentheses = !third && first?.is("Name", "Member", "Call", "Subscript");
    return mutation("operand", last, replaceExpression(needsNoParentheses ? withParentheses(chain) : chain, buggy));
  });
}

/** Whether one type could stand in the place of this list of types. */
function listsTypes(list: Code): boolean {
  const isCaught = list.parent?.is("Handler") || (list.parent?.parent?.is("Handler") && !list.parent.is("Block"));
  return isCaught || /^(isinstance|issubclass)$/.test(calledName(list.parent?.parent));
}

function isSearched(list: Code): boolean {
  const test = binary(list.parent);
  if (test?.right === list) return /^(not )?in$/.test(test.operator);
  const call = list.parent?.parent;
  return receiverOf(call) === list && /^(includes|indexOf)$/.test(calledName(call));
}

export function forgottenItems({ root }: Dialect): Mutation[] {
  return root.all("List").flatMap((list) => {
    const [first, ...later] = list.parts;
    const last = later.at(-1);
    if (!first || !last || list.part("Spread") || isDescribed(list)) return [];
    if (!listsTypes(list) && !(isSearched(list) && later.length > 1)) return [];
    const buggy = later.length === 1 ? first.text : withoutItem(list, last);
    return buggy === undefined ? [] : mutation("item", last, replaceExpression(list, buggy));
  });
}
