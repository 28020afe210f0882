// A condition lacks one of the things that it should allow or require.
import type { Dialect } from "../../dialect.js";
import type { Code } from "../../tree/code.js";
import { isDescribed } from "../../tree/comments.js";
import {
  argumentsOf,
  binary,
  calledName,
  chainsIn,
  conditionOf,
  hasSideEffect,
  isLiteral,
  isLogical,
  isTested,
  measured,
  negated,
  operandsOf,
  operatorOf,
  ownerOf,
  receiverOf,
  signOf,
  userOf,
  withParentheses,
} from "../../tree/expressions.js";
import { functionOf } from "../../tree/functions.js";
import { thenOf } from "../../tree/statements.js";
import { withoutOperand } from "../editing/conditions.js";
import { withoutItem } from "../editing/items.js";
import { type Change, type Mutation, mutation, replaceExpression, weighing } from "../mutation.js";
import { nullTest } from "../nulls/tests.js";
import { complains } from "../ordinary-use.js";

/** The chain loses an operand, and the parentheses that one operand alone does not need. */
function losing(chain: Code, operand: Code): Change {
  const [only, ...others] = operandsOf(chain).filter((each) => each !== operand);
  const isInChain = isLogical(userOf(chain)) && !isLogical(only);
  const needsNoParentheses = others.length === 0 && (isInChain || only?.is("Name", "Member", "Call", "Subscript"));
  return replaceExpression(needsNoParentheses ? withParentheses(chain) : chain, withoutOperand(chain, operand));
}

/** Whether a test rules something out. A test for null only asks whether there is a value. */
export function isException(test: Code): boolean {
  return !nullTest(test)?.isExact && (negated(test) !== undefined || /^(!=|not in)/.test(operatorOf(test)));
}

/** Whether the chain is all that stands between a flag or a value that is merely there, and an error. */
function wouldAlwaysComplain(chain: Code, earlier: Code[]): boolean {
  const choice = userOf(chain);
  const isPlain = operatorOf(chain) === "&&" && earlier.every((operand) => nullTest(operand));
  const steps = choice?.is("If", "ElseIf") ? thenOf(choice) : [];
  return isPlain && steps.some(complains);
}

/** An exception to a rule is easily forgotten. The test that the others only prepare for is not. */
function weightOfLast(chain: Code, last: Code): number {
  const earlier = operandsOf(chain).slice(0, -1);
  const subjects = earlier.map((operand) => nullTest(operand)?.subject ?? typeTested(operand) ?? sizeTested(operand));
  const isPreparedFor = subjects.every((subject) => subject && last.text.includes(subject.text));
  const isOtherBound = /^[<>]/.test(operatorOf(last)) && earlier.some((operand) => /^[<>]/.test(operatorOf(operand)));
  if (isPreparedFor || isOtherBound || userOf(chain)?.is("Loop")) return 0;
  if (wouldAlwaysComplain(chain, earlier)) return 0;
  return isException(last) || earlier.length > 1 ? 2 : 0.8;
}

function typeTested(operand: Code): Code | undefined {
  const test = negated(operand) ?? operand;
  if (/^(isinstance|hasattr|isArray)$/.test(calledName(test))) return argumentsOf(test)[0];
  const left = binary(test)?.left;
  if (left && signOf(left) === "typeof") return left.parts[0];
  return operatorOf(test) === "instanceof" ? left : undefined;
}

const sizeTested = (operand: Code): Code | undefined => measured(binary(operand)?.left ?? operand);

/** `len(x) > 0 && x[0] == y` takes the element to be there. */
export function forgottenSizes({ root }: Dialect): Mutation[] {
  return chainsIn(root).flatMap((chain) => {
    const [first, ...later] = operandsOf(chain);
    const least = binary(first)?.right;
    // A test for one certain size says more than that the element is there.
    const isForPresence = !least || least.text === "0" || !isLiteral(least);
    const subject = first && isForPresence && sizeTested(first);
    const elements = later.flatMap((operand) => operand.all("Subscript"));
    if (!subject || !elements.some((element) => ownerOf(element)?.text === subject.text) || isDescribed(chain))
      return [];
    return weighing(2, mutation("size", first, losing(chain, first)));
  });
}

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
    const change = losing(chain, last);
    return weighing(weightOfLast(chain, last), mutation("operand", last, change));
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
    const search = binary(list.parent);
    if (search && list.parent && isSearched(list) && later.length === 1 && isLiteral(first)) {
      const comparison = `${search.left.text} ${search.operator === "in" ? "==" : "!="} ${first.text}`;
      return weighing(2, mutation("item", last, replaceExpression(list.parent, comparison)));
    }
    if (!listsTypes(list) && !(isSearched(list) && later.length > 1)) return [];
    const buggy = later.length === 1 ? first.text : withoutItem(list, last);
    return buggy === undefined ? [] : weighing(2, mutation("item", last, replaceExpression(list, buggy)));
  });
}
