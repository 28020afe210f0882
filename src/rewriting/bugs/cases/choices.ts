// Code that chooses between two ways knows only the usual one.
import { leaves } from "../../analysis/flow.js";
import type { Dialect } from "../../dialect.js";
import { extentOf, lifted } from "../../text/moving.js";
import type { Code } from "../../tree/code.js";
import { isDescribed } from "../../tree/comments.js";
import {
  argumentsOf,
  armsOf,
  binary,
  calledName,
  calledPath,
  changedBy,
  conditionOf,
  hasSideEffect,
  isCallee,
  isConstant,
  isLogical,
  isOwner,
  isPath,
  isTested,
  plainAssignment,
  spelling,
  unwrapped,
  withParentheses,
} from "../../tree/expressions.js";
import {
  effectOf,
  elseOf,
  hasAlternative,
  isListed,
  statementMadeOf,
  statementsAfter,
  thenOf,
} from "../../tree/statements.js";
import { dropWithItsBranch, isShort } from "../editing/statements.js";
import { type Change, type Mutation, mutation, replaceExpression, replaceStatements, weighing } from "../mutation.js";
import { isReliedOn } from "../nulls/expressions.js";
import { guardsDereference } from "../nulls/tests.js";
import { complains } from "../ordinary-use.js";
import { isException } from "./alternatives.js";

const MOST_STATEMENTS = 3;

const bindsTightly = (code: Code): boolean => code.is("Name", "Member", "Call", "Subscript", "String");

function keeping(whole: Code, part: Code): Change {
  const inner = unwrapped(part);
  if (bindsTightly(inner)) return replaceExpression(withParentheses(whole), inner.text);
  return replaceExpression(whole, part.text);
}

/** The arm that is no constant, or that the other arm only adds something to. */
function usualArm([first, second]: Code[]): Code | undefined {
  if (!first || !second) return undefined;
  if (isConstant(first) !== isConstant(second)) return isConstant(first) ? second : first;
  const holds = (outer: Code, inner: Code): boolean => outer.all().some((code) => spelling(code) === spelling(inner));
  if (holds(first, second)) return second;
  return holds(second, first) ? first : undefined;
}

export function forgottenArms(dialect: Dialect): Mutation[] {
  return dialect.root.all("Ternary").flatMap((choice) => {
    const condition = conditionOf(choice);
    const kept = usualArm(armsOf(choice));
    if (!condition || !kept || hasSideEffect(condition) || dialect.types.narrows(condition)) return [];
    if (guardsDereference(dialect, condition, [kept]) || isDescribed(choice)) return [];
    return weighing(2, mutation("arm", choice, withoutOwnAssignment(choice, kept)));
  });
}

/** `x = x` would say nothing, so that statement goes. */
function withoutOwnAssignment(whole: Code, kept: Code): Change | undefined {
  const target = plainAssignment(whole.parent)?.target;
  if (!whole.parent || !target || spelling(target) !== spelling(kept)) return keeping(whole, kept);
  const statement = statementMadeOf(whole.parent);
  return statement && dropWithItsBranch(statement);
}

/** `value || fallback`, in a language where `||` gives one of its operands. */
export function forgottenFallbacks(dialect: Dialect): Mutation[] {
  if (dialect.types.isChecked) return [];
  return dialect.root.all("Binary").flatMap((code) => {
    const choice = binary(code);
    if (!choice || !/^(\|\||\?\?)$/.test(choice.operator) || isTested(code) || isLogical(code.parent)) return [];
    const givesTruth = [choice.left, choice.right].some(
      (side) => unwrapped(side).is("Unary") || binary(unwrapped(side)),
    );
    // `get` is only called for the sake of the fallback.
    if (givesTruth || calledName(choice.left) === "get" || isReliedOn(dialect, code) || isDescribed(code)) return [];
    return weighing(1.5, mutation("fallback", code, withoutOwnAssignment(code, choice.left)));
  });
}

/** Leaves one branch in the place of its `if`. The comment above the `if` goes. */
function onlyBranch(choice: Code, kept: Code[]): Change | undefined {
  const [first] = kept;
  const extent = first && extentOf(first, kept.at(-1));
  // A declaration could clash with a later one, and a jump would make the later statements unreachable.
  const affectsLater = kept.some((statement) => statement.is("Declaration") || leaves(statement));
  if (!extent || !isShort(choice) || (affectsLater && statementsAfter(choice).length > 0)) return undefined;
  // The comment that opens one of two branches says which case that is.
  const start = hasAlternative(choice) ? first.start : extent.start;
  return replaceStatements([choice], lifted(choice.source, { start, end: extent.end }));
}

function plainIfs(dialect: Dialect): { choice: Code; condition: Code }[] {
  return dialect.root.all("If").flatMap((choice) => {
    const condition = conditionOf(choice);
    if (!condition || !isListed(choice) || choice.field("initializer") || hasSideEffect(condition)) return [];
    const isGuard = guardsDereference(dialect, condition, [...thenOf(choice), ...elseOf(choice)]);
    return isGuard || dialect.types.narrows(condition) ? [] : { choice, condition };
  });
}

/** A step is taken always, though some values must be spared it. */
export function forgottenConditions(dialect: Dialect): Mutation[] {
  const valuesIn = (nodes: Code[]): string[] =>
    nodes
      .flatMap((node) => node.all("Name", "Member"))
      .filter((code) => isPath(code) && !isCallee(code) && !code.fills("property") && !code.fills("function"))
      .filter((code) => !isOwner(code) || code.text !== code.grammar.self)
      .map(spelling);
  return plainIfs(dialect).flatMap(({ choice, condition }) => {
    const steps = thenOf(choice);
    if (hasAlternative(choice) || steps.length > MOST_STATEMENTS || steps.some(leaves)) return [];
    if (steps.some(complains)) return [];
    const tested = valuesIn([condition]);
    // Such an `if` mends the value that it tests, and nobody would do that to every value.
    const mends = steps.some((step) => tested.includes(spelling(changedBy(effectOf(step)) ?? step)));
    if (mends || !valuesIn(steps).some((value) => tested.includes(value))) return [];
    // An exception to a step is added later. A step that is meant for one case had its condition from the start.
    const weight = isException(condition) ? 1 : 0.1;
    return weighing(weight, mutation("condition", choice, onlyBranch(choice, steps)));
  });
}

/** What the last of some statements is for. */
function purposeOf(statements: Code[]): string | undefined {
  const last = statements.at(-1);
  if (last?.is("Return")) return "return";
  const effect = effectOf(last);
  return changedBy(effect)?.text ?? (calledPath(effect) || undefined);
}

/** Both branches of an `if` get one thing done, and only the simpler way is left. */
export function forgottenWays(dialect: Dialect): Mutation[] {
  const sizeOf = (statements: Code[]): number => statements.map(spelling).join("").length;
  return plainIfs(dialect).flatMap(({ choice, condition }) => {
    const [first, second] = [thenOf(choice), elseOf(choice)];
    const purpose = purposeOf(first);
    if (!purpose || purpose !== purposeOf(second)) return [];
    if ([first, second].some((way) => way.length > MOST_STATEMENTS || way.some((step) => step.has("Block")))) return [];
    const givesConstant = (statements: Code[]): boolean => {
      const last = statements.at(-1);
      const value = plainAssignment(effectOf(last))?.value ?? last?.parts[0];
      const given = argumentsOf(effectOf(last));
      return value === undefined || isConstant(value) || (given.length > 0 && given.every(isConstant));
    };
    const [kept] = [second, first].filter((way) => !givesConstant(way)).sort((a, b) => sizeOf(a) - sizeOf(b));
    if (!kept || kept.some(complains)) return [];
    // The usual way is the one that needs no case to hold.
    const isUsual = (kept === first) === isException(condition);
    return weighing(isUsual ? 1.5 : 0.1, mutation("way", choice, onlyBranch(choice, kept)));
  });
}
