import { escapeRegExp } from "../../../support/text.js";
import { leaves } from "../../analysis/flow.js";
import type { Dialect } from "../../dialect.js";
import type { Code } from "../../tree/code.js";
import { isDescribed } from "../../tree/comments.js";
import {
  armsOf,
  assignment,
  binary,
  chainsIn,
  conditionOf,
  isPath,
  operandsOf,
  operatorOf,
  unwrapped,
  userOf,
  withParentheses,
} from "../../tree/expressions.js";
import { alternativesOf, statementOf, statementsAfter, thenOf } from "../../tree/statements.js";
import { withOtherConnective, withoutOperand } from "../editing/conditions.js";
import { dropStatement, type Mutation, mutation, replaceExpression } from "../mutation.js";
import { dereferences, isCheckedForNull, isDereferenced, presenceTest } from "./tests.js";

// The forms of `null-dereference` in which the test is a part of an expression.

/** Code that takes the subject to be there, which a type checker has to be told. */
function trusting(dialect: Dialect, subject: Code, text: string): string {
  if (!isCheckedForNull(dialect, subject)) return text;
  const dereference = new RegExp(`(?<![\\w$.])${escapeRegExp(subject.text)}(?=[.[(])`, "g");
  return text.replace(dereference, (found) => found + dialect.types.nonNullMark);
}

/** The code that runs only when a chain has shown its value to be there. */
function guardedBy(chain: Code): Code[] {
  const choice = userOf(chain);
  if (!choice || conditionOf(choice) !== chain) return [];
  if (operatorOf(chain) === "&&") return [choice.field("consequence") ?? choice.field("body") ?? []].flat();
  if (choice.is("Ternary")) return armsOf(choice).slice(1);
  const exits = choice.is("If") && thenOf(choice).some(leaves);
  return [...alternativesOf(choice), ...(exits ? statementsAfter(choice) : [])];
}

function ofOperand(dialect: Dialect, chain: Code, operand: Code): Mutation[] {
  const test = presenceTest(dialect, operand);
  const connective = test?.isMissing ? "||" : "&&";
  if (!test || operatorOf(chain) !== connective) return [];
  const later = operandsOf(chain).filter(({ start }) => start >= operand.end);
  const isChecked = isCheckedForNull(dialect, test.subject);
  // A type checker can be told to trust a value only within the code that changes.
  const guarded = isChecked ? later : [...later, ...guardedBy(chain)];
  if (!dereferences(dialect, guarded, test.subject)) return [];

  const shortened = trusting(dialect, test.subject, withoutOperand(chain, operand));
  const found = [mutation("dropped-operand", operand, replaceExpression(chain, shortened))];
  if (isChecked || !test.isExact) return found;

  // Two tests in one chain share their connective, so that mutation is at the chain.
  const joinedWrongly = withOtherConnective(chain);
  if (joinedWrongly) found.push(mutation("connective", chain, replaceExpression(chain, joinedWrongly)));
  const [next] = later;
  if (next && dereferences(dialect, [next], test.subject)) {
    const swapped = chain.edited(operand.replacedBy(next.text), next.replacedBy(operand.text));
    found.push(mutation("late-check", operand, replaceExpression(chain, swapped)));
  }
  return found;
}

/** `x != null && x.f()`, and `x == null || x.f()`. */
export function inChains(dialect: Dialect): Mutation[] {
  return chainsIn(dialect.root).flatMap((chain) => {
    const found = operandsOf(chain).flatMap((operand) => ofOperand(dialect, chain, operand));
    return found.length === 0 || isDescribed(chain) || dialect.types.narrows(chain) ? [] : found;
  });
}

/** `x == null ? fallback : x.f()`, and its mirror. */
export function inTernaries(dialect: Dialect): Mutation[] {
  return dialect.root.all("Ternary").flatMap((choice) => {
    const test = presenceTest(dialect, conditionOf(choice) ?? choice);
    const arm = test && armsOf(choice)[test.isMissing ? 1 : 0];
    if (!test || !arm || !dereferences(dialect, [arm], test.subject) || isDescribed(choice)) return [];
    const kept = unwrapped(arm);
    const bindsTightly = kept.is("Call", "Member", "Subscript");
    const buggy = trusting(dialect, test.subject, bindsTightly ? kept.text : arm.text);
    return mutation(
      "dropped-choice",
      choice,
      replaceExpression(bindsTightly ? withParentheses(choice) : choice, buggy),
    );
  });
}

/** Whether a value is dereferenced where it stands, or through the variable that it is assigned to. */
export function isReliedOn(dialect: Dialect, value: Code): boolean {
  const assigned = assignment(value.parent);
  const statement = statementOf(value);
  if (assigned?.value !== value || !statement) return isDereferenced(dialect, value);
  return dereferences(dialect, statementsAfter(statement), assigned.target);
}

/** `(x || fallback).f()`, in a language where `||` gives one of its operands. */
export function inFallbacks(dialect: Dialect): Mutation[] {
  const { root, types } = dialect;
  return root.all("Binary").flatMap((code) => {
    const choice = binary(code);
    if (!choice || !/^(\|\||\?\?)$/.test(choice.operator) || choice.left.is("Binary")) return [];
    if (!isReliedOn(dialect, code)) return [];

    const { left } = choice;
    const onlySuppliesDefault = assignment(code.parent)?.target.text === left.text;
    if (onlySuppliesDefault) {
      const statement = statementOf(code);
      return statement && !types.isChecked ? mutation("dropped-fallback", code, dropStatement(statement)) : [];
    }
    const whole = isPath(left) ? withParentheses(code) : code;
    return mutation("dropped-fallback", code, replaceExpression(whole, left.text + types.nonNullMark));
  });
}
