// An `if` or a `try` that deals with one case beside a function's main work is left out.
import type { Dialect } from "../../dialect.js";
import { extentOf, lifted } from "../../text/moving.js";
import type { Code } from "../../tree/code.js";
import {
  argumentsOf,
  binary,
  calledName,
  calledPath,
  changedBy,
  conditionOf,
  hasSideEffect,
  isLogical,
} from "../../tree/expressions.js";
import { functionOf, nameOf } from "../../tree/functions.js";
import {
  effectOf,
  hasAlternative,
  isListed,
  JUMPS,
  loopOf,
  statementsAfter,
  statementsBefore,
  statementsOf,
  thenOf,
} from "../../tree/statements.js";
import { dropWithItsBranch, isShort } from "../editing/statements.js";
import { dropStatement, type Mutation, mutation, replaceStatements, weighing } from "../mutation.js";
import { guardsDereference, nullTest } from "../nulls/tests.js";
import { complains } from "../ordinary-use.js";

/** A case with more statements, or with more of its function's text, is a part of the main work. */
const MOST = { statements: 3, shareOfFunction: 0.5 };

const sizeOf = ({ start, end }: Code): number => end - start;

function isSideCase(code: Code, statements: Code[]): boolean {
  const body = functionOf(code)?.field("body");
  if (!body || statements.length === 0 || statements.length > MOST.statements) return false;
  return !statements.some((statement) => statement.has("Loop")) && sizeOf(code) <= MOST.shareOfFunction * sizeOf(body);
}

/** Equal for conditions that ask one value the same question, such as `unit == "s"` and `unit == "m"`. */
export function questionOf(choice: Code | undefined): string | undefined {
  const condition = choice?.is("If", "ElseIf") ? conditionOf(choice) : undefined;
  if (!condition) return undefined;
  if (condition.is("Call")) return `${calledPath(condition)} ${argumentsOf(condition)[0]?.text}`;
  return isLogical(condition) ? undefined : binary(condition)?.left.text;
}

/** A case that takes some thought to see is forgotten more often than one that the function is plainly there for. */
function weightOf(choice: Code, condition: Code): number {
  const question = questionOf(choice);
  const neighbours = [statementsBefore(choice).at(-1), statementsAfter(choice)[0]];
  if (question && neighbours.some((other) => questionOf(other) === question)) return 0.1;
  const isOption = nullTest(condition) !== undefined;
  if (isOption || thenOf(choice).some(complains)) return 0.2;
  return isLogical(condition) ? 0.8 : 0.4;
}

export function forgottenIfs(dialect: Dialect): Mutation[] {
  return dialect.root.all("If").flatMap((choice) => {
    const condition = conditionOf(choice);
    if (!condition || !isListed(choice) || hasAlternative(choice) || hasSideEffect(condition)) return [];
    // Later code may rely on what a test of a type showed.
    if (guardsDereference(dialect, condition, statementsAfter(choice)) || dialect.types.narrows(condition)) return [];
    if (choice.field("initializer") || !isSideCase(choice, thenOf(choice)) || !isShort(choice)) return [];
    return weighing(weightOf(choice, condition), mutation("special-case", choice, dropStatement(choice)));
  });
}

/** The body of a `try` stands by itself, so the error that it expected gets out. */
export function forgottenHandlers({ root }: Dialect): Mutation[] {
  return root.all("Try").flatMap((attempt) => {
    const [body, handler, ...others] = attempt.parts;
    if (!body?.fills("body") || !handler?.is("Handler") || others.length > 0 || !isShort(attempt)) return [];
    const statements = statementsOf(body);
    const [first] = statements;
    const extent = first && extentOf(first, statements.at(-1));
    // The statements after it, or a loop's later turns, were there for when it failed.
    const goesOn = statementsAfter(attempt).length > 0 || loopOf(attempt) !== undefined;
    const hasFallback = goesOn && statements.at(-1)?.is(...JUMPS);
    if (!extent || hasFallback || statements.some((statement) => statement.is("Declaration"))) return [];
    // A value that is computed and thrown away is only there to see whether that fails.
    const onlyProbes = effectOf(first) && !changedBy(effectOf(first)) && handler.has("Return");
    const found = mutation("handler", attempt, replaceStatements([attempt], lifted(attempt.source, extent)));
    // A function with such a name is there to catch the error.
    const isItsPurpose = /^_*(try|is|can|has|safe|maybe)(_|[A-Z])/.test(nameOf(functionOf(attempt) ?? attempt));
    return weighing(onlyProbes || isItsPurpose ? 0 : 1, found);
  });
}

/** A call that only checks its input. */
export function forgottenChecks({ root }: Dialect): Mutation[] {
  return root.all("ExpressionStatement").flatMap((statement) => {
    const isCheck = /^_?(check|validate|verify|ensure|assert)/.test(calledName(effectOf(statement)));
    return isCheck ? weighing(0.5, mutation("check", statement, dropWithItsBranch(statement))) : [];
  });
}
