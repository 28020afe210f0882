// The local variables that an omission makes needless go with it.
import { declaredAt, isParameter, type Use, type Variable, variablesIn } from "../../analysis/variables.js";
import type { Dialect } from "../../dialect.js";
import { columnOf, lineEnd, lineStart } from "../../text/lines.js";
import type { Code } from "../../tree/code.js";
import { isDescribed } from "../../tree/comments.js";
import { assignment, changedBy, hasSideEffect, isConstant, plainAssignment } from "../../tree/expressions.js";
import { effectOf, statementOf, statementsAfter } from "../../tree/statements.js";
import { dropWithItsBranch } from "../editing/statements.js";
import { type Change, dropStatement, isChanged, isDrop, keptWordsOf, replaceExpression } from "../mutation.js";

/** A line that would be wider than this keeps its variable. */
const WIDTH = 80;

const isRead = ({ reads, writes }: Use): boolean => reads && !writes;

/** The uses that the changes leave alone. */
export const usesLeft = ({ uses }: Variable, changes: Change[]): Use[] =>
  uses.filter(({ code }) => !isChanged(code, changes));

/** The variables that the changed code mentions. */
export function variablesOf({ scoping }: Dialect, changes: Change[]): Variable[] {
  return variablesIn(
    scoping,
    changes.flatMap(({ nodes }) => nodes),
  );
}

/** Drops the statement that does nothing but give the variable a value. */
function droppingWrite({ code }: Use): Change | undefined {
  const statement = statementOf(code);
  const effect = effectOf(statement);
  const value = assignment(effect)?.value;
  if (!statement || changedBy(effect) !== code || (value && hasSideEffect(value))) return undefined;
  return dropWithItsBranch(statement);
}

function withUnreadGone(dialect: Dialect, changes: Change[]): Change[] | undefined {
  const kept = keptWordsOf(changes);
  const unread = variablesOf(dialect, changes).find((variable) => {
    const left = usesLeft(variable, changes);
    return !kept.has(variable.name) && left.length > 0 && !left.some(isRead) && variable.uses.some(isRead);
  });
  if (!unread) return changes;
  const drops = usesLeft(unread, changes).map(droppingWrite);
  if (!drops.every((drop) => drop !== undefined)) return undefined;
  return withUnreadGone(dialect, [...changes, ...drops]);
}

/** The only mention that is left of a variable besides its first, where that is one use or one change's whole text. */
function onlyReader(variable: Variable, changes: Change[]): Code | undefined {
  const [, read, ...others] = usesLeft(variable, changes);
  const keeping = changes.filter((change) => keptWordsOf([change]).has(variable.name));
  if (others.length > 0) return undefined;
  if (read) return keeping.length === 0 && isRead(read) ? read.code : undefined;
  const [only] = keeping;
  return keeping.length === 1 && only?.kind === "expression" && only.buggy === variable.name
    ? only.nodes[0]
    : undefined;
}

function canHold(reader: Code, value: Code): boolean {
  const standsAlone = reader.parent?.is("Return", "Arguments", "Assignment", "Declarator");
  const bindsTightly = value.is("Call", "Member", "Subscript") && reader.parent?.is("Member", "Call", "Binary");
  const { source } = reader;
  const rest = columnOf(source, reader.start) + source.slice(reader.end, lineEnd(source, reader.end)).trimEnd().length;
  const isOneLine = lineStart(source, value.start) === lineStart(source, value.end);
  return Boolean(standsAlone || bindsTightly) && isOneLine && rest + value.text.length <= WIDTH;
}

/** `x = f()` and then `return x` would show that something stood between them, so they become `return f()`. */
function withInlined(variable: Variable, changes: Change[]): Change[] {
  const name = declaredAt(variable);
  const first = name && statementOf(name);
  const assigned = plainAssignment(effectOf(first));
  const reader = onlyReader(variable, changes);
  if (!first || !assigned || assigned.target !== name || !reader || isParameter(variable)) return changes;
  if (isChanged(first, changes) || isDescribed(first) || variable.uses.length <= 2) return changes;
  const next = statementsAfter(first).find((statement) => !isChanged(statement, changes.filter(isDrop)));
  const isSimple = next?.is("Return", "ExpressionStatement", "Declaration") && !next.has("Lambda", "Comprehension");
  if (statementOf(reader) !== next || !isSimple || assigned.value.is("Initializer")) return changes;
  // A flag that is never set would show more plainly as a constant.
  if (isConstant(assigned.value) || !canHold(reader, assigned.value)) return changes;
  const others = changes.filter(({ nodes }) => nodes[0] !== reader);
  return [...others, dropStatement(first), replaceExpression(reader, assigned.value.text)];
}

/** Undefined if a variable that cannot go, such as a parameter, would no longer be read. */
export function withLocalsGone(dialect: Dialect, own: Change[]): Change[] | undefined {
  const changes = withUnreadGone(dialect, own);
  return changes && variablesOf(dialect, own).reduce((all, variable) => withInlined(variable, all), changes);
}
