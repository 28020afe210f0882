// Finds the conditions that lead straight to an error, by the names and values that programs use for that.

import type { Place } from "../../../execution/coverage/sites.js";
import { calleeOf, isLogical } from "../../../rewriting/faults/shapes.js";
import { grammarOf } from "../../../rewriting/faults/sites.js";
import { child, findKinds, isKind, kindOf, type Node, operatorOf, parseAs, parts } from "../../../rewriting/syntax.js";
import type { compiled } from "../../grammar.js";

const ERROR_WORD = /error|throw|raise|fail|fatal|abort|panic|warn|longjmp|invalid|corrupt/i;
/** As in `errmsg`, `xmlErrMemory` and `ERR_SYNTAX`, but not in `interrupt` or `OVERRIDE`. */
const ERR = /(^|_)err|Err|(^|_)ERR/;
const ERROR_LABEL = /err|fail|bad|exception|invalid|trunc|abort|corrupt|oom|nomem/i;
const ERROR_VALUE = /^[\s(]*(NULL|nullptr|false|FALSE|-\s*\w+|\w*EXCEPTION)[\s)]*$/;

export interface ErrorExits {
  /** Whether the condition that starts here leads straight to an error when it has this value. */
  has(start: Pick<Place, "line" | "column">, value: boolean): boolean;
}

/** The body of a macro is not parsed, so it has none. */
export function errorExitsIn(
  file: string,
  language: ReturnType<typeof compiled>["language"],
  lines: string[],
): ErrorExits {
  // A place's columns count bytes, and the parser's count characters.
  const text = lines.join("\n").replace(/[^\t\n -~]/g, " ");
  const found = new Set<string>();
  const mark = (condition: Node, value: boolean): void => {
    for (const decider of decidersOf(condition, value)) {
      const { line, column } = decider.node.range().start;
      found.add(`${line + 1}:${column + 1} ${decider.value}`);
    }
  };
  for (const statement of findKinds(parseAs(grammarOf(file, language) ?? language, text), "if_statement")) {
    const condition = child(statement, "condition");
    if (!condition) continue;
    if (isErrorExit(child(statement, "consequence"))) mark(condition, true);
    if (isErrorExit(child(statement, "alternative"))) mark(condition, false);
  }
  return { has: ({ line, column }, value) => found.has(`${line}:${column} ${value}`) };
}

interface Valued {
  node: Node;
  value: boolean;
}

/** The parts of a condition that settle it to `value`, each with the value that does so. */
function decidersOf(condition: Node, value: boolean): Valued[] {
  const deciders = [{ node: condition, value }];
  for (const decider of deciders) deciders.push(...operandsThatSettle(decider));
  // `a && b` starts where `a` does, and is no branch itself.
  return deciders.filter(({ node }) => !isLogical(node));
}

function operandsThatSettle({ node, value }: Valued): Valued[] {
  const operands = parts(node);
  if (isKind(node, "parenthesized_expression", "condition_clause"))
    return operands.map((inner) => ({ node: inner, value }));
  if (isKind(node, "unary_expression") && operatorOf(node) === "!")
    return operands.map((inner) => ({ node: inner, value: !value }));
  if (!isLogical(node)) return [];
  const shortCircuits = (operatorOf(node) === "||") === value;
  return operands.slice(shortCircuits ? 0 : 1).map((operand) => ({ node: operand, value }));
}

function isErrorExit(statement: Node | undefined): boolean {
  if (!statement) return false;
  const [first] = parts(statement);
  switch (kindOf(statement)) {
    case "compound_statement":
    case "else_clause":
      return parts(statement).some(isErrorExit);
    case "throw_statement":
      return true;
    case "goto_statement":
      return ERROR_LABEL.test(first?.text() ?? "");
    case "return_statement":
      return first !== undefined && (ERROR_VALUE.test(first.text()) || namesError(first));
    case "expression_statement":
      return first !== undefined && reportsError(first);
    default:
      return false;
  }
}

/** A call of an error's function, or an assignment of an error's message. */
function reportsError(expression: Node): boolean {
  if (!isKind(expression, "assignment_expression")) return namesError(expression);
  return isKind(child(expression, "right"), "string_literal") && namesError(child(expression, "left"));
}

const isErrorName = (name: string): boolean => ERROR_WORD.test(name) || ERR.test(name);

function namesError(expression: Node | undefined): boolean {
  if (!expression) return false;
  if (isKind(expression, "call_expression")) return isErrorName(calleeOf(expression));
  return isKind(expression, "identifier", "qualified_identifier") && isErrorName(expression.text());
}
