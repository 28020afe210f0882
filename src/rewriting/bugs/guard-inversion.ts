import type { Dialect } from "../dialect.js";
import type { Code } from "../tree/code.js";
import { isDescribed } from "../tree/comments.js";
import {
  armsOf,
  calledName,
  conditionOf,
  hasSideEffect,
  isConstant,
  operandsOf,
  operatorOf,
  unwrapped,
} from "../tree/expressions.js";
import { hasAlternative, isListed, loopOf, statementsAfter, thenOf } from "../tree/statements.js";
import type { BugType } from "./bug-type.js";
import { opposite, withOtherConnective, withoutOperand } from "./editing/conditions.js";
import { mutation, replaceExpression } from "./mutation.js";
import { nullTest } from "./nulls/tests.js";

/** An `if` that does more than this before it returns is a case of its own, and no guard. */
const LONGEST_RETURNING_GUARD = 3;

/** A choice between two kinds of real work guards nothing, and neither does the test that ends a search. */
function isGuard(code: Code): boolean {
  if (code.is("Filter")) return true;
  if (code.is("Ternary")) return armsOf(code).filter(isConstant).length === 1;
  const statements = thenOf(code);
  const last = statements.at(-1);
  if (last?.is("Throw", "Continue")) return true;
  if (!last || hasAlternative(code) || !isListed(code) || last.is("Break")) return false;
  if (last.is("Return")) return statements.length <= LONGEST_RETURNING_GUARD && !loopOf(code);
  const holdsRestOfBody = statementsAfter(code).length === 0 && code.parent?.parent?.is("Loop", "Function");
  return holdsRestOfBody ?? false;
}

/** A wrong test for null is another type of bug, and a wrong test of a type would not compile. */
function canChange({ types }: Dialect, operand: Code): boolean {
  const isNullCall = (code: Code): boolean => /^(is|non)Null$/.test(calledName(code));
  const testsNull = operand.all().some((code) => nullTest(code)?.isExact || isNullCall(code));
  return !testsNull && !isConstant(operand) && !types.narrows(operand);
}

/** The condition with one operand reversed. */
function flips(dialect: Dialect, condition: Code): string[] {
  return operandsOf(condition).flatMap((operand) => {
    const inner = unwrapped(operand);
    const flipped = canChange(dialect, operand) ? opposite(dialect.write, inner) : undefined;
    if (flipped === undefined) return [];
    // A negation needs none of the parentheses that its operand had.
    const replaced = flipped.startsWith(dialect.write.not("")) ? operand : inner;
    return condition.edited(replaced.replacedBy(flipped));
  });
}

/** The condition without one operand, or with its other connective. */
function weakenings(dialect: Dialect, condition: Code): string[] {
  if (!/^(&&|\|\|)$/.test(operatorOf(condition))) return [];
  const operands = operandsOf(condition);
  const free = operands.filter((operand) => canChange(dialect, operand));
  const shortened = free.map((operand) => withoutOperand(condition, operand));
  const joinedWrongly = free.length === operands.length ? withOtherConnective(condition) : undefined;
  return joinedWrongly ? [joinedWrongly, ...shortened] : shortened;
}

export const guardInversion: BugType = {
  name: "guard-inversion",
  title: "Guard predicate inversion",
  category: "logic",
  likelyForms: [],
  description: "The condition of a guard is reversed or too weak, so some inputs take the path meant for others.",
  mutations: (dialect) =>
    dialect.root.all("If", "Filter", "Ternary").flatMap((guard) => {
      const condition = conditionOf(guard);
      if (!condition || !isGuard(guard) || hasSideEffect(condition) || isDescribed(condition)) return [];
      const wrong = [...flips(dialect, condition), ...weakenings(dialect, condition)];
      return mutation("guard", condition, ...wrong.map((buggy) => replaceExpression(condition, buggy)));
    }),
};
