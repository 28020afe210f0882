import { leaves } from "../../analysis/flow.js";
import { isBlank, lineCount } from "../../text/lines.js";
import { extentOf, lifted, statementText } from "../../text/moving.js";
import { deleting, type Splice, spanOver } from "../../text/splices.js";
import type { Code } from "../../tree/code.js";
import { codeEnd, startWithComments } from "../../tree/comments.js";
import { conditionOf, hasSideEffect } from "../../tree/expressions.js";
import { elseOf, hasAlternative, statementsAfter, statementsBefore } from "../../tree/statements.js";
import { type Change, dropStatement, replaceStatements } from "../mutation.js";

// Edits of statements that several bug types make. Each is undefined where it would leave a trace.

/** A marker holds its code twice, and operators have to carry it. */
const MOST_LINES = 20;

export function isShort(first: Code, last: Code = first): boolean {
  return lineCount(first.source, spanOver(first, last)) <= MOST_LINES;
}

/** A statement after an edit within it. */
export function editing(statement: Code, edit: Splice): Change | undefined {
  const extent = extentOf(statement);
  if (!extent || !isShort(statement)) return undefined;
  return replaceStatements([statement], lifted(statement.source, extent, [edit]));
}

/** Drops a statement. A branch that held nothing else goes with it. */
export function dropWithItsBranch(statement: Code): Change | undefined {
  const isAlone = statementsBefore(statement).length + statementsAfter(statement).length === 0;
  const choice = statement.ancestors.find((each) => !each.is("Block", "Else"));
  if (!isAlone || !choice?.is("If")) return dropStatement(statement);
  if (choice.field("initializer")) return undefined;
  if (!hasAlternative(choice)) return hasSideEffect(conditionOf(choice) ?? choice) ? undefined : dropStatement(choice);

  const then = choice.field("consequence");
  const extent = extentOf(choice);
  if (!then || !extent || elseOf(choice)[0] !== statement) return undefined;
  return replaceStatements([choice], lifted(choice.source, { start: extent.start, end: codeEnd(then) }));
}

/** Leaves the statements of one branch in the place of their `if`. */
export function keepingBranch(choice: Code, kept: Code[]): Change | undefined {
  const [first] = kept;
  if (!first || !isShort(choice) || startWithComments(choice) !== choice.start) return undefined;
  // A declaration could clash with a later one, and a jump would make the later statements unreachable.
  const affectsLater = kept.some((statement) => statement.is("Declaration") || leaves(statement));
  if (affectsLater && statementsAfter(choice).length > 0) return undefined;

  const extent = extentOf(first, kept.at(-1));
  if (!extent && kept.length > 1) return undefined;
  return replaceStatements([choice], lifted(choice.source, extent ?? first));
}

/** Puts neighbouring statements in another order, each with its comments. The blank lines between them stay. */
export function reordering(statements: [Code, ...Code[]], order: Code[]): Change | undefined {
  const { source } = statements[0];
  const extents = statements.map((statement) => extentOf(statement));
  if (!extents.every((extent) => extent !== undefined)) return undefined;
  const gaps = extents.map(({ end }, index) => source.slice(end, extents[index + 1]?.start ?? end));
  if (!gaps.every(isBlank)) return undefined;

  const lines = order.map((statement, index) => statementText(statement) + gaps[index]?.replace(/[^\n]/g, ""));
  return replaceStatements(statements, lines.join(""));
}

/** The text of a loop or an `if` without one statement of its body, at the left edge. */
export function withoutStatement(holder: Code, statement: Code): string | undefined {
  const previous = statementsBefore(statement).at(-1);
  const [next] = statementsAfter(statement);
  const whole = extentOf(holder);
  const own = extentOf(statement);
  const neighbour = extentOf(previous ?? next ?? statement);
  if (!whole || !own || !neighbour || (!previous && !next)) return undefined;
  const removal = previous ? deleting(neighbour.end, own.end) : deleting(own.start, neighbour.start);
  return lifted(holder.source, whole, [removal]);
}
