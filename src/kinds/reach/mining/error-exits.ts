// Finds the conditions that lead straight to an error, by the names and values that programs use for that.

import type { Place } from "../../../execution/coverage/sites.js";
import type { Syntax } from "../../../rewriting/faults/dialect.js";
import { calledWord, hasOperator, isAndOr, isBracedBlock } from "../../../rewriting/faults/shapes.js";
import { columnOf } from "../../../rewriting/text/lines.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { negated } from "../../../rewriting/tree/expressions.js";
import { parse } from "../../../rewriting/tree/parse.js";

const ERROR_WORD = /error|throw|raise|fail|fatal|abort|panic|warn|longjmp|invalid|corrupt/i;
/** As in `errmsg`, `xmlErrMemory` and `ERR_SYNTAX`, but not in `interrupt` or `OVERRIDE`. */
const ERR = /(^|_)err|Err|(^|_)ERR/;
const ERROR_LABEL = /err|fail|bad|exception|invalid|trunc|abort|corrupt|oom|nomem/i;
const ERROR_VALUE = /^[\s(]*(NULL|nullptr|false|FALSE|-\s*\w+|\w*EXCEPTION)[\s)]*$/;

export interface ErrorExits {
  /** Whether the condition that starts here leads straight to an error when it has this value. */
  has(start: Pick<Place, "line" | "column">, value: boolean): boolean;
}

/** A condition with one of its two values. */
interface Outcome {
  condition: Code;
  value: boolean;
}

/** The body of a macro is not parsed, so no error exit is found in one. */
export function errorExitsIn(syntax: Syntax, file: string, lines: string[]): ErrorExits {
  const { grammar } = syntax.dialectOf(file) ?? syntax.main;
  // A place's columns count bytes, so each character of `lines` must stay one column for the parser.
  const source = lines.join("\n").replace(/[^\t\n -~]/g, " ");
  const keyOf = (line: number, column: number, value: boolean): string => `${line}:${column} ${value}`;

  const found = new Set<string>();
  for (const statement of parse(grammar, source).findDetached("If")) {
    for (const { condition, value } of errorOutcomesOf(statement).flatMap(decidersOf)) {
      found.add(keyOf(condition.line, columnOf(source, condition.start) + 1, value));
    }
  }
  return { has: ({ line, column }, value) => found.has(keyOf(line, column, value)) };
}

function errorOutcomesOf(statement: Code): Outcome[] {
  const condition = statement.field("condition");
  if (!condition) return [];
  const outcomes: Outcome[] = [];
  if (isErrorExit(statement.field("consequence"))) outcomes.push({ condition, value: true });
  if (isErrorExit(statement.field("alternative"))) outcomes.push({ condition, value: false });
  return outcomes;
}

/** The parts of a condition that settle its outcome, each with the value that does so. */
function decidersOf(outcome: Outcome): Outcome[] {
  const deciders = [outcome];
  for (const decider of deciders) deciders.push(...operandsThatSettle(decider));
  // `a && b` starts where `a` does, and is no branch itself.
  return deciders.filter(({ condition }) => !isAndOr(condition));
}

function operandsThatSettle({ condition, value }: Outcome): Outcome[] {
  const { parts } = condition;
  if (condition.is("Parenthesized")) return parts.map((inner) => ({ condition: inner, value }));
  if (negated(condition)) return parts.map((inner) => ({ condition: inner, value: !value }));
  if (!isAndOr(condition)) return [];
  const firstCanSettle = hasOperator(condition, value ? "||" : "&&");
  const settling = firstCanSettle ? parts : parts.slice(1);
  return settling.map((operand) => ({ condition: operand, value }));
}

function isErrorExit(statement: Code | undefined): boolean {
  if (!statement) return false;
  if (isBracedBlock(statement) || statement.is("Else")) return statement.parts.some(isErrorExit);
  if (statement.is("Throw")) return true;

  const [first] = statement.parts;
  if (!first) return false;
  if (statement.is("Goto")) return ERROR_LABEL.test(first.text);
  if (statement.is("Return")) return ERROR_VALUE.test(first.text) || namesError(first);
  return statement.is("ExpressionStatement") && reportsError(first);
}

/** Whether the expression calls a function for errors, or assigns an error's message. */
function reportsError(expression: Code): boolean {
  if (!expression.is("Assignment")) return namesError(expression);
  const assignsText = expression.field("right")?.is("String") ?? false;
  return assignsText && namesError(expression.field("left"));
}

const isErrorName = (name: string): boolean => ERROR_WORD.test(name) || ERR.test(name);

function namesError(expression: Code | undefined): boolean {
  if (!expression) return false;
  if (expression.is("Call")) return isErrorName(calledWord(expression));
  return expression.is("Name", "QualifiedName") && isErrorName(expression.text);
}
