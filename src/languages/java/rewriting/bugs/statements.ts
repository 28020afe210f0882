import { isComment, lineEnd, lineStart } from "../../../../rewriting/lines.js";
import {
  child,
  enclosing,
  endOf,
  FUNCTION_KINDS,
  findKinds,
  isKind,
  type Node,
  operatorOf,
  parts,
  startOf,
} from "../syntax.js";

export const LOOP_KINDS = ["for_statement", "enhanced_for_statement", "while_statement", "do_statement"];

export function statementsOf(body: Node | undefined): Node[] {
  if (!body) return [];
  return isKind(body, "block", "constructor_body") ? parts(body) : [body];
}

export const bodyOf = (node: Node): Node[] => statementsOf(child(node, "body"));

export const isJump = (statement: Node | undefined): boolean =>
  isKind(statement, "return_statement", "throw_statement", "continue_statement", "break_statement");

export const statementsAfter = (statement: Node): Node[] =>
  statement.nextAll().filter((next) => next.isNamed() && !isComment(next));

export const hasComment = (node: Node): boolean => findKinds(node, "line_comment", "block_comment").length > 0;

/** Whether a comment may describe `node`: on its lines, alone on the line above, or first in a body that it opens. */
export function isCommented(text: string, node: Node): boolean {
  const [start, end] = [lineStart(text, startOf(node)), lineEnd(text, endOf(node))];
  const own = text.slice(start, end).replace(/"(?:\\.|[^"\\\n])*"/g, "");
  const above = text.slice(lineStart(text, Math.max(start - 1, 0)), start);
  const below = /[;}]\s*$/.test(own) ? "" : text.slice(end, lineEnd(text, end));
  return /\/[/*]/.test(own) || [above, below].some((line) => /^\s*\/[/*]|\*\/\s*$/.test(line));
}

export const statementBefore = (statement: Node): Node | undefined =>
  statement.prevAll().find((previous) => previous.isNamed() && !isComment(previous));

/** The statement that consists of `expression` alone. */
export function statementOf(expression: Node): Node | undefined {
  const parent = expression.parent();
  return parent && isKind(parent, "expression_statement") ? parent : undefined;
}

export const expressionOf = (statement: Node | undefined): Node | undefined =>
  statement && isKind(statement, "expression_statement") ? parts(statement)[0] : undefined;

/** The two sides of a plain `=`. */
export function assignment(node: Node | undefined): { target: Node; value: Node } | undefined {
  const [target, value] = [child(node, "left"), child(node, "right")];
  return node && target && value && operatorOf(node) === "=" ? { target, value } : undefined;
}

export function callsTo(scope: Node, names: RegExp): Node[] {
  const name = { field: "name", regex: `^(?:${names.source})$` };
  return scope.findAll({ rule: { kind: "method_invocation", has: name } });
}

export const functionOf = (node: Node): Node | undefined => enclosing(node, ...FUNCTION_KINDS);

/** The innermost loop around `node` in its own function. */
export function loopOf(node: Node): Node | undefined {
  const scope = enclosing(node, ...LOOP_KINDS, ...FUNCTION_KINDS, "lambda_expression");
  return isKind(scope, ...LOOP_KINDS) ? scope : undefined;
}
