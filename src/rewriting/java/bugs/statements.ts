import { isComment, lineEnd, lineStart } from "../lines.js";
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

/** Whether a comment lies on the lines of `node`, or on the line before or after, where it may describe `node`. */
export function isCommented(text: string, node: Node): boolean {
  const start = lineStart(text, Math.max(lineStart(text, startOf(node)) - 1, 0));
  const lines = text.slice(start, lineEnd(text, lineEnd(text, endOf(node))));
  return /\/\/|\/\*|\*\//.test(lines.replace(/"(?:\\.|[^"\\\n])*"/g, ""));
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
