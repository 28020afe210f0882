// Code that had to be wrapped may fit on one line without what is left out. Its author would have written it there.
import { lineEnd, lineStart, startsLine } from "../../text/lines.js";
import { textOf } from "../../text/splices.js";
import type { Code } from "../../tree/code.js";
import { hasComment } from "../../tree/comments.js";
import { argumentsOf, calledPath, hasLongString, isOwner, withParentheses } from "../../tree/expressions.js";
import { isListed } from "../../tree/statements.js";
import { editing } from "../editing/statements.js";
import { type Change, replaceExpression } from "../mutation.js";

/** The common formatters all allow this width. */
const WIDTH = 80;

const folded = (text: string): string =>
  text
    .replace(/([([])\r?\n[ \t]*/g, "$1")
    .replace(/\r?\n[ \t]*([)\].])/g, "$1")
    .replace(/\r?\n[ \t]*/g, " ");

function fits(code: Code, text: string): boolean {
  const { source } = code;
  const lines = { start: lineStart(source, code.start), end: lineEnd(source, code.end) };
  return textOf(source, lines, [code.replacedBy(text)]).replace(/\r?\n$/, "").length <= WIDTH;
}

/** The call on one line, if the code is its only argument, and had a line to itself for its length. */
function foldedCall(code: Code, buggy: string): Change | undefined {
  const call = code.parent?.parent;
  const isOnlyArgument = argumentsOf(call).length === 1 && argumentsOf(call)[0] === code;
  if (!call || !isOnlyArgument || !startsLine(code.source, code.start) || hasComment(call)) return undefined;
  const line = `${calledPath(call)}(${buggy})`;
  const isPlain = call.text.startsWith(`${calledPath(call)}(`) && !line.includes("\n");
  return isPlain && fits(call, line) ? replaceExpression(call, line) : undefined;
}

export function refolded(change: Change): Change {
  if (change.kind !== "expression") return change;
  const [code] = change.nodes;
  const call = foldedCall(code, change.buggy);
  if (call) return call;
  const isCondition = code.parent?.is("Parenthesized") && code.parent.fills("condition");
  const whole = isCondition && code.parent ? code.parent : code;
  // A comma before a closing bracket asks for one item a line.
  const staysWrapped = /,\s*[)\]]|[{\\]\r?\n/.test(change.buggy) || hasComment(whole) || hasLongString(whole);
  if (!whole.text.includes("\n") || staysWrapped || isOwner(code)) return change;

  const line = folded(change.buggy);
  if (!isCondition || withParentheses(code) === whole)
    return fits(whole, line) ? replaceExpression(whole, line) : change;
  // These parentheses belong to the statement, so they can only change with it.
  const statement = whole.parent;
  if (!statement || !isListed(statement) || !fits(whole, `(${line})`)) return change;
  return editing(statement, whole.replacedBy(`(${line})`)) ?? change;
}
