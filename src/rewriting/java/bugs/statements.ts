import { isComment, lineEnd, lineStart } from "../lines.js";
import { child, endOf, findKinds, isKind, type Node, parts, startOf } from "../syntax.js";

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
