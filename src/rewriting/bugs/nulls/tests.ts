import type { Dialect } from "../../dialect.js";
import type { Code } from "../../tree/code.js";
import {
  type Binary,
  binary,
  hasSideEffect,
  isCallee,
  isNull,
  isOwner,
  isPath,
  isTested,
  negated,
  plainAssignment,
  signOf,
  spelling,
  unwrapped,
  userOf,
} from "../../tree/expressions.js";

// Finds where code tests for null, and where it relies on the outcome.

export interface NullTest {
  subject: Code;
  /** Whether the test holds when there is no value. */
  isMissing: boolean;
  /** Whether it tests for null itself, and not for anything false. */
  isExact: boolean;
}

function comparedWithNull({ left, right }: Binary): Code | undefined {
  if (isNull(right)) return left;
  if (isNull(left)) return right;
  const isTypeTest = signOf(left) === "typeof" && /^.undefined.$/.test(right.text);
  return isTypeTest ? left.parts[0] : undefined;
}

/** A comparison with null, or a test of a value's truth. */
export function nullTest(condition: Code): NullTest | undefined {
  const code = unwrapped(condition);
  const inner = negated(code);
  if (inner) {
    const test = nullTest(inner);
    return test && { ...test, isMissing: !test.isMissing };
  }
  if (isPath(code) || code.is("Subscript")) return { subject: code, isMissing: false, isExact: false };
  const comparison = binary(code);
  if (!comparison || !/^[=!]=/.test(comparison.operator)) return undefined;
  const subject = comparedWithNull(comparison);
  return subject && { subject, isMissing: comparison.operator.startsWith("="), isExact: true };
}

/** The same, without those tests of truth that are for something else, such as emptiness. */
export function presenceTest({ library }: Dialect, condition: Code): NullTest | undefined {
  const test = nullTest(condition);
  if (!test || hasSideEffect(test.subject)) return undefined;
  return test.isExact || library.isTestedForNull(test.subject) ? test : undefined;
}

/** Whether the code takes something from the value, calls it or goes through it. A null survives none of those. */
export function isDereferenced(dialect: Dialect, code: Code): boolean {
  const { parent } = code;
  if (!parent || parent.part("OptionalChain") || code.fills("name")) return false;
  if (parent.is("Parenthesized")) return isDereferenced(dialect, parent);
  return isOwner(code) || isCallee(code) || dialect.library.failsOnNull(code);
}

/** Whether the nodes dereference a value before they test it again or give it another value. */
export function dereferences(dialect: Dialect, nodes: Code[], value: Code): boolean {
  const wanted = spelling(value);
  const mentions = nodes
    .flatMap((node) => node.all())
    .filter((code) => code.type === value.type && spelling(code) === wanted);
  for (const mention of mentions) {
    if (isDereferenced(dialect, mention)) return true;
    const assigned = plainAssignment(mention.parent);
    if (assigned?.target === mention) return dereferences(dialect, [assigned.value], value);
    const user = userOf(mention);
    if (isTested(mention) || (user && nullTest(user)?.isExact)) return false;
  }
  return false;
}

/** Whether a type checker would notice that the value may be null. */
export function isCheckedForNull({ types }: Dialect, value: Code): boolean {
  return types.nonNullMark !== "" && !types.isDynamic(value);
}

/** Whether a condition is a test for null that the nodes need. To lose such a test is a bug type of its own. */
export function guardsDereference(dialect: Dialect, condition: Code, nodes: Code[]): boolean {
  const test = nullTest(condition);
  if (!test?.isExact) return false;
  return dialect.types.nonNullMark !== "" || dereferences(dialect, nodes, test.subject);
}
