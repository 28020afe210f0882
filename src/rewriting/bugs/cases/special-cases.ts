// An `if` or a `try` that deals with one case beside a function's main work is left out.
import { usesOutside, variablesIn } from "../../analysis/variables.js";
import type { Dialect } from "../../dialect.js";
import { extentOf, lifted } from "../../text/moving.js";
import { covers, spanOver } from "../../text/splices.js";
import type { Code } from "../../tree/code.js";
import { assignment, conditionOf, hasSideEffect } from "../../tree/expressions.js";
import { functionOf } from "../../tree/functions.js";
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
import { isShort } from "../editing/statements.js";
import { type Mutation, mutation, replaceStatements } from "../mutation.js";
import { nullTest } from "../nulls/tests.js";

/** A case with more statements, or with more of its function's text, is a part of the main work. */
const MOST = { statements: 3, shareOfFunction: 0.5 };

const sizeOf = ({ start, end }: Code): number => end - start;

function isSideCase(code: Code, statements: Code[]): boolean {
  const body = functionOf(code)?.field("body");
  if (!body || statements.length === 0 || statements.length > MOST.statements) return false;
  return !statements.some((statement) => statement.has("Loop")) && sizeOf(code) <= MOST.shareOfFunction * sizeOf(body);
}

/** The statements right before an `if` that compute something for it alone, and then the `if`. */
function withItsPreparation({ scoping }: Dialect, choice: Code): [Code, ...Code[]] {
  const statements: [Code, ...Code[]] = [choice];
  for (const earlier of statementsBefore(choice).toReversed()) {
    const assigned = assignment(effectOf(earlier));
    if (!assigned?.target.is("Name") || hasSideEffect(assigned.value)) break;
    const [variable] = variablesIn(scoping, [assigned.target]);
    const isOnlyForIt = variable && usesOutside(variable, spanOver(earlier, choice)).length === 0;
    if (!isOnlyForIt || !variable.uses.some(({ code }) => !covers(earlier, code))) break;
    statements.unshift(earlier);
  }
  return statements;
}

export function forgottenIfs(dialect: Dialect): Mutation[] {
  return dialect.root.all("If").flatMap((choice) => {
    const condition = conditionOf(choice);
    if (!condition || !isListed(choice) || hasAlternative(choice) || hasSideEffect(condition)) return [];
    // A missing test for null is a type of its own, and later code may rely on what a test of a type showed.
    if (nullTest(condition)?.isExact || dialect.types.narrows(condition)) return [];
    if (choice.field("initializer") || !isSideCase(choice, thenOf(choice))) return [];
    const statements = withItsPreparation(dialect, choice);
    return isShort(statements[0], choice) ? mutation("special-case", choice, replaceStatements(statements, "")) : [];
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
    return mutation("handler", attempt, replaceStatements([attempt], lifted(attempt.source, extent)));
  });
}
