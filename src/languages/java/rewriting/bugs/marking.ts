import { endsLine, indentAt, lineEnd, lineStart, newlineAt, startsLine } from "../../../../rewriting/lines.js";
import { BUG, BUGGY_HEADER } from "../dual.js";
import { endOf, isKind, type Node, replacing, type Splice, startOf } from "../syntax.js";
import { statementOf } from "./statements.js";

export function markExpression(expression: Node, buggy: string): Splice[] {
  return [replacing(expression, `${BUG}(${buggy}, ${expression.text()})`)];
}

/** Whether the statement is one of a list, on lines of its own with no comment after it. */
export function standsAlone(text: string, statement: Node): boolean {
  return (
    isKind(statement.parent(), "block", "constructor_body", "switch_block_statement_group") &&
    startsLine(text, startOf(statement)) &&
    endsLine(text, endOf(statement))
  );
}

/** Marks the whole lines from `start` to `end`, whose first statement is `first`. `buggy` is whole lines too. */
export function markLines(text: string, first: Node, { start, end, text: buggy }: Splice): Splice[] {
  const [indent, newline] = [indentAt(text, startOf(first)), newlineAt(text, start)];
  const line = (code: string): string => indent + code + newline;
  return [{ start, end, text: line(`if (${BUG}) {`) + buggy + line("} else {") + text.slice(start, end) + line("}") }];
}

/** Marks the statements from `first` to `last`, which stand alone. Each of `buggy` starts a line at their indentation. */
export function markStatements(text: string, first: Node, last: Node, ...buggy: string[]): Splice[] {
  const start = lineStart(text, startOf(first));
  const lines = buggy.map((code) => indentAt(text, start) + code + newlineAt(text, start));
  return markLines(text, first, { start, end: lineEnd(text, endOf(last)), text: lines.join("") });
}

/** A call that is a whole statement is marked as one, since a choice between two expressions is no statement. */
export function markCall(text: string, call: Node, buggy: string): Splice[] {
  const statement = statementOf(call);
  if (!statement) return markExpression(call, buggy);
  if (standsAlone(text, statement)) return markStatements(text, statement, statement, `${buggy};`);
  const nextLine = newlineAt(text, startOf(statement)) + indentAt(text, startOf(statement));
  return [replacing(statement, [`if (${BUG}) {`, `${buggy};`, "} else {", statement.text(), "}"].join(nextLine))];
}

/** Puts an annotation on a line of its own above a method that starts its line. */
export function annotating(text: string, method: Node, annotation: string): Splice {
  const start = lineStart(text, startOf(method));
  return { start, end: start, text: `${indentAt(text, start)}@${annotation}${newlineAt(text, start)}` };
}

/** The header is stored without the method's indentation or carriage returns, so that it survives a move. */
export function markHeader(text: string, method: Node, header: string): Splice[] {
  const portable = header.replaceAll("\r", "").replaceAll(`\n${indentAt(text, startOf(method))}`, "\n");
  return [annotating(text, method, `${BUGGY_HEADER}(${JSON.stringify(portable)})`)];
}
