import type { BugType } from "../../../../rewriting/contract.js";
import {
  child,
  edited,
  enclosing,
  FUNCTION_KINDS,
  findKinds,
  isKind,
  type Node,
  replacing,
  unwrapped,
} from "../syntax.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { conditionOf, isLogical, negation, operandsOf, withOtherConnective, withoutOperand } from "./conditions.js";
import { markExpression } from "./marking.js";
import { isCommented, isJump, LOOP_KINDS, statementsAfter, statementsOf } from "./statements.js";
import { hasSideEffect, isConstant, orphansVariable } from "./variables.js";

export const guardInversion: BugType = bugType("guard-inversion", ({ text, root }: Source): Slip[] =>
  findKinds(root, "if_statement", "ternary_expression").flatMap((guard) => {
    const condition = conditionOf(guard);
    if (!condition || !isGuard(guard) || isCommented(text, condition) || !isFreeToChange(condition)) return [];
    const wrong = [...flips(condition), ...weakenings(condition)];
    return [{ form: "guard", at: condition, variants: wrong.map((buggy) => markExpression(condition, buggy)) }];
  }),
);

/** A choice between two kinds of real work guards nothing, and neither does the test that ends a search. */
function isGuard(node: Node): boolean {
  const [consequence, alternative] = [child(node, "consequence"), child(node, "alternative")];
  if (isKind(node, "ternary_expression")) {
    return [consequence, alternative].filter((arm) => arm && isConstant(arm)).length === 1;
  }
  const statements = statementsOf(consequence);
  const last = statements.at(-1);
  if (isKind(last, "throw_statement", "continue_statement")) return true;
  if (!last || alternative || isKind(node.parent(), "if_statement")) return false;
  if (isJump(last))
    return isKind(last, "return_statement") && statements.length === 1 && !enclosing(node, ...LOOP_KINDS);
  return statementsAfter(node).length === 0 && isKind(node.parent()?.parent(), ...LOOP_KINDS, ...FUNCTION_KINDS);
}

/** Assignments and pattern variables are only definite on one side of the condition. */
function isFreeToChange(condition: Node): boolean {
  const tests = findKinds(condition, "instanceof_expression");
  return !hasSideEffect(condition) && !isConstant(condition) && !tests.some((test) => child(test, "name"));
}

const testsNull = (node: Node): boolean => /\bnull\b|\b(?:is|non)Null\b/.test(node.text());

function flips(condition: Node): string[] {
  return operandsOf(condition).flatMap((operand) => {
    const inner = unwrapped(operand);
    const opposite = testsNull(inner) ? undefined : negation(inner);
    if (opposite === undefined) return [];
    return [edited(condition, replacing(opposite.startsWith("!") ? operand : inner, opposite))];
  });
}

function weakenings(condition: Node): string[] {
  if (!isLogical(condition) || testsNull(condition)) return [];
  const operands = operandsOf(condition);
  const shortened = operands.flatMap((operand, index) =>
    orphansVariable([operand]) ? [] : [withoutOperand(condition, index)],
  );
  return operands.length > 2 || operands.some(isLogical) ? shortened : [withOtherConnective(condition), ...shortened];
}
