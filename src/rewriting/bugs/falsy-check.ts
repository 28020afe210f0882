import type { Dialect } from "../dialect.js";
import type { Code } from "../tree/code.js";
import {
  argumentsOf,
  binary,
  calledName,
  isLogical,
  isPath,
  isTested,
  operandsOf,
  operatorOf,
  receiverOf,
} from "../tree/expressions.js";
import { functionOf } from "../tree/functions.js";
import type { BugType } from "./bug-type.js";
import { withOperator } from "./editing/conditions.js";
import { type Mutation, mutation, replaceExpression, weighing } from "./mutation.js";
import { nullTest } from "./nulls/tests.js";

/** `a ?? b` becomes `a || b`. */
function fallback(code: Code): Mutation[] {
  // The two operators cannot be mixed without parentheses.
  const isInChain = [code.parent, ...code.parts].some(isLogical);
  if (operatorOf(code) !== "??" || isInChain) return [];
  return [mutation("fallback", code, replaceExpression(code, withOperator(code, "||")))];
}

/** Whether the function has a case for zero, say. The bug would keep that case from ever being taken. */
function isComparedWithFalse(subject: Code): boolean {
  const comparisons = functionOf(subject)?.all("Binary").map(binary) ?? [];
  return comparisons.some((each) => each?.left.text === subject.text && /^(0|""|''|[fF]alse)$/.test(each.right.text));
}

/** `x == null` becomes `!x`. */
function truthiness({ write }: Dialect, code: Code): Mutation[] {
  const test = nullTest(code);
  if (!test?.isExact || !(isPath(test.subject) || test.subject.is("Subscript", "Call"))) return [];
  const { subject, isMissing } = test;
  const buggy = isMissing ? write.not(subject.text) : subject.text;

  const chain = isLogical(code.parent) ? code.parent : undefined;
  const operands = chain ? operandsOf(chain) : [];
  const partner = operands.find((other) => other !== code && nullTest(other)?.subject.text === subject.text);
  if (!chain || !partner) {
    const found = mutation("truthiness", code, replaceExpression(code, buggy));
    return [isComparedWithFalse(subject) ? weighing(0, found) : found];
  }
  // Tests for null and for undefined go together, and the first of the two stands for both.
  const isPair = operands.length === 2 && code.start < partner.start && nullTest(partner)?.isMissing === isMissing;
  return isPair ? [mutation("truthiness", code, replaceExpression(chain, buggy))] : [];
}

/** A test for a key becomes a test of the value under that key. */
function membership({ write, types, library }: Dialect, code: Code): Mutation[] {
  const functionText = functionOf(code)?.text ?? "";
  const map = receiverOf(code);
  const [key] = argumentsOf(code);
  if (calledName(code) === "has" && map && key && functionText.includes(`${map.text}.get(`)) {
    return [mutation("membership", code, replaceExpression(code, `${map.text}.get(${key.text})`))];
  }

  const test = binary(code);
  if (!test || !/^(not )?in$/.test(test.operator) || !isPath(test.right) || types.isChecked) return [];
  const subscript = `${test.right.text}[${test.left.text}]`;
  if (!functionText.includes(subscript)) return [];
  const value = library.missingKeyFails ? `${test.right.text}.get(${test.left.text})` : subscript;
  return [mutation("membership", code, replaceExpression(code, test.operator === "in" ? value : write.not(value)))];
}

export const falsyCheck: BugType = {
  name: "falsy-check",
  title: "Truthiness in place of presence",
  category: "logic",
  weight: 3,
  description:
    "A test for a missing value also holds for one that is there but counts as false, such as zero or an empty string.",
  mutations: (dialect) =>
    dialect.root.all("Binary", "Call").flatMap((code) => {
      if (!isTested(code)) return fallback(code);
      return [...fallback(code), ...truthiness(dialect, code), ...membership(dialect, code)];
    }),
};
