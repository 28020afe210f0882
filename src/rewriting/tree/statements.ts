import type { Span } from "../text/splices.js";
import type { Code } from "./code.js";
import { assignment } from "./expressions.js";
import type { Kind } from "./grammar.js";

export const JUMPS: Kind[] = ["Return", "Throw", "Break", "Continue"];

/** Whether the code is a statement of a block, so that others can stand beside it. */
export function isListed(code: Code): boolean {
  // The block of a case may hold that case's value.
  return (code.parent?.is("Block") ?? false) && !code.is("Preamble") && !code.fills("value");
}

/** The statements of a block or an `else`. A lone statement is its own list. */
export function statementsOf(code: Code | undefined): Code[] {
  if (!code) return [];
  if (code.is("Else")) return statementsOf(code.parts[0]);
  return code.is("Block") ? code.parts.filter(isListed) : [code];
}

/** The statement of a block that `code` is, or is a part of. */
export function statementOf(code: Code): Code | undefined {
  return [code, ...code.ancestors].find(isListed);
}

export function statementsAfter(statement: Code): Code[] {
  if (!isListed(statement)) return [];
  return statementsOf(statement.parent).filter(({ start }) => start >= statement.end);
}

export function statementsBefore(statement: Code): Code[] {
  if (!isListed(statement)) return [];
  return statementsOf(statement.parent).filter(({ end }) => end <= statement.start);
}

/** From the start of a statement to the end of its block. */
export function restOfBlock(statement: Code): Span {
  return { start: statement.start, end: (statement.parent ?? statement).end };
}

/** The one expression or declarator that a statement consists of. */
export function effectOf(statement: Code | undefined): Code | undefined {
  if (!statement?.is("ExpressionStatement", "Declaration")) return undefined;
  const effects = statement.is("Declaration")
    ? statement.parts.filter((part) => part.is("Declarator"))
    : statement.parts;
  return effects.length === 1 ? effects[0] : undefined;
}

/** The statement that consists of this expression alone. */
export function statementMadeOf(expression: Code): Code | undefined {
  const { parent } = expression;
  return parent?.is("ExpressionStatement") && effectOf(parent) === expression ? parent : undefined;
}

/** The value that a statement returns, assigns or just computes. */
export function coreOf(statement: Code): Code | undefined {
  if (statement.is("Return")) return statement.parts[0];
  const effect = effectOf(statement);
  return assignment(effect)?.value ?? effect;
}

/** The statements that an `if` runs when its condition holds. */
export const thenOf = (choice: Code): Code[] => statementsOf(choice.field("consequence"));

/** All that follows the first branch of an `if`: its else-if clauses and its `else`. */
export function alternativesOf(choice: Code): Code[] {
  const first = choice.field("consequence");
  return choice.parts.filter((part) => first !== undefined && part.start >= first.end);
}

export const hasAlternative = (choice: Code): boolean => alternativesOf(choice).length > 0;

/** The statements of an `else` that follows the first branch at once, and that is no further `if`. */
export function elseOf(choice: Code): Code[] {
  const [alternative] = alternativesOf(choice);
  const body = alternative?.is("Else") ? alternative.parts[0] : alternative;
  return body?.is("If", "ElseIf") ? [] : statementsOf(body);
}

/** The innermost loop around `code` in its own function. */
export function loopOf(code: Code): Code | undefined {
  const found = code.enclosing("Loop", "Function", "Lambda");
  return found?.is("Loop") ? found : undefined;
}
