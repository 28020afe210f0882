import { leaves } from "../../analysis/flow.js";
import { declaredAt, initialValue, isParameter, variableAt, variablesIn } from "../../analysis/variables.js";
import type { Dialect } from "../../dialect.js";
import { statementText } from "../../text/moving.js";
import { covers } from "../../text/splices.js";
import type { Code } from "../../tree/code.js";
import { isDescribed } from "../../tree/comments.js";
import { conditionOf, isNull, operandsOf, plainAssignment, spelling } from "../../tree/expressions.js";
import { effectOf, hasAlternative, statementsAfter, statementsOf, thenOf } from "../../tree/statements.js";
import { isShort, keepingBranch, reordering, withoutStatement } from "../editing/statements.js";
import { type Change, dropStatement, type Mutation, mutation, replaceStatements } from "../mutation.js";
import { dereferences, isCheckedForNull, type NullTest, presenceTest } from "./tests.js";

// The forms of `null-dereference` in which the test is the whole condition of a statement.

/** The test that a condition makes, if each of its operands makes the same one, as with null and undefined. */
function wholeTest(dialect: Dialect, statement: Code): NullTest | undefined {
  const condition = conditionOf(statement);
  if (!condition || hasAlternative(statement) || statement.field("initializer")) return undefined;
  const tests = operandsOf(condition).map((operand) => presenceTest(dialect, operand));
  const [first] = tests;
  if (!first || isCheckedForNull(dialect, first.subject)) return undefined;
  const isSame = (test: NullTest | undefined): boolean =>
    test?.subject.text === first.subject.text && test.isMissing === first.isMissing;
  return tests.every(isSame) ? first : undefined;
}

/** Whether the guard gives a missing value a default. A field, or a local that starts as null, is filled lazily instead. */
function suppliesDefault({ scoping }: Dialect, guard: Code, subject: Code): boolean {
  const [only, ...others] = thenOf(guard);
  if (others.length > 0 || plainAssignment(effectOf(only))?.target.text !== subject.text) return false;
  const variable = variableAt(scoping, subject);
  return variable !== undefined && (isParameter(variable) || !isNull(initialValue(variable)));
}

/** The guard comes after the first use of its value. */
function afterFirstUse(dialect: Dialect, guard: Code, subject: Code): Change | undefined {
  const [next, ...rest] = statementsAfter(guard);
  if (!next || !effectOf(next) || !dereferences(dialect, [next], subject)) return undefined;
  if (!next.is("Declaration")) return reordering([guard, next], [next, guard]);
  // What a marker declares cannot be used after it, so this one goes on to the end of the block.
  return isShort(guard, rest.at(-1) ?? next) ? reordering([guard, next, ...rest], [next, guard, ...rest]) : undefined;
}

/** `if (x == null) return;` and `if (x == null) x = fallback;`. */
function ofExit(dialect: Dialect, guard: Code, subject: Code): Mutation[] {
  // Without such a guard, a caller would get the same exception.
  const throwsTheSame = /NullPointer/.test(guard.text);
  const protects = thenOf(guard).some(leaves) || suppliesDefault(dialect, guard, subject);
  if (throwsTheSame || !protects || !dereferences(dialect, statementsAfter(guard), subject)) return [];
  return [
    mutation("dropped-guard", guard, dropStatement(guard)),
    mutation("late-guard", guard, afterFirstUse(dialect, guard, subject)),
  ];
}

/** Whether a statement uses a variable that only exists within `holder`. */
function usesLocalOf({ scoping }: Dialect, holder: Code, statement: Code): boolean {
  return variablesIn(scoping, [statement]).some((variable) => covers(holder, declaredAt(variable)));
}

/** The first or the last statement of the guarded body moves out of it. */
function movingOut(dialect: Dialect, guard: Code, subject: Code): Change[] {
  const body = thenOf(guard);
  const ends = body.length > 1 ? [body[0], body.at(-1)] : [];
  return ends.flatMap((statement) => {
    if (!statement?.is("ExpressionStatement") || usesLocalOf(dialect, guard, statement)) return [];
    const rest = withoutStatement(guard, statement);
    if (rest === undefined || !dereferences(dialect, [statement], subject)) return [];
    const moved = statementText(statement);
    return replaceStatements([guard], statement === body[0] ? `${moved}\n${rest}` : `${rest}\n${moved}`);
  });
}

/** `if (x != null) { x.f(); }`. */
function ofWrapper(dialect: Dialect, guard: Code, subject: Code): Mutation[] {
  if (!isShort(guard) || !dereferences(dialect, thenOf(guard), subject)) return [];
  return [
    mutation("unguarded", guard, keepingBranch(guard, thenOf(guard))),
    mutation("moved-out", guard, ...(isDescribed(guard) ? [] : movingOut(dialect, guard, subject))),
  ];
}

export function inGuards(dialect: Dialect): Mutation[] {
  return dialect.root.all("If").flatMap((guard) => {
    const test = wholeTest(dialect, guard);
    if (!test) return [];
    return test.isMissing ? ofExit(dialect, guard, test.subject) : ofWrapper(dialect, guard, test.subject);
  });
}

/** `while (x != null) { x.f(); x = x.next; }` advances first, and so uses a value that was never tested. */
export function inLoops(dialect: Dialect): Mutation[] {
  return dialect.root.all("While").flatMap((loop) => {
    const test = wholeTest(dialect, loop);
    const [first, ...rest] = statementsOf(loop.field("body"));
    const advance = rest.at(-1);
    if (!test || test.isMissing || !first || !advance || !isShort(loop)) return [];
    const target = plainAssignment(effectOf(advance))?.target;
    if (!target || spelling(target) !== spelling(test.subject) || usesLocalOf(dialect, loop, advance)) return [];
    const work = [first, ...rest.slice(0, -1)];
    if (!dereferences(dialect, work, test.subject)) return [];
    return mutation("overwritten", loop, reordering([first, ...rest], [advance, ...work]));
  });
}
