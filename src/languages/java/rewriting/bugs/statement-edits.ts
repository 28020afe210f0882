import { lineEnd, lineStart, withSpareBlankLines } from "../../../../rewriting/lines.js";
import { child, endOf, isKind, type Node, type Splice, startOf } from "../syntax.js";
import { markLines, markStatements, standsAlone } from "./marking.js";
import { hasComment, isCommented, isJump, statementBefore, statementsAfter, statementsOf } from "./statements.js";
import { movedTo } from "./style.js";
import { orphansVariable } from "./variables.js";

/** Each edit gives its one variant, or none where it would leave a trace. */
type Variants = Splice[][];

export function dropping(text: string, statement: Node): Variants {
  if (!standsAlone(text, statement) || isCommented(text, statement) || orphansVariable([statement])) return [];
  const others = [statementBefore(statement), ...statementsAfter(statement)];
  if (others.every((other) => !other || isKind(other, "switch_label", "break_statement"))) return [];
  const lines = withSpareBlankLines(text, lineStart(text, startOf(statement)), lineEnd(text, endOf(statement)));
  return [markLines(text, statement, { ...lines, text: "" })];
}

/** Leaves one branch of an `if` in its place. */
export function unwrapping(text: string, choice: Node, branch: "consequence" | "alternative"): Variants {
  const kept = statementsOf(child(choice, branch));
  const lost = ["condition", "consequence", "alternative"].flatMap((part) =>
    part === branch ? [] : (child(choice, part) ?? []),
  );
  if (kept.length === 0 || !standsAlone(text, choice) || isCommented(text, choice) || orphansVariable(lost)) return [];
  const escapes = kept.some((statement) => isKind(statement, "local_variable_declaration") || isJump(statement));
  if (escapes && statementsAfter(choice).length > 0) return [];
  return [markStatements(text, choice, choice, ...kept.map((statement) => movedTo(text, statement, choice)))];
}

/** Puts neighbouring statements in another order. The blank lines between them stay where they are. */
export function reordering(text: string, statements: Node[], order: Node[]): Variants {
  const [first, last] = [statements[0], statements.at(-1)];
  if (!first || !last || !statements.every((statement) => standsAlone(text, statement))) return [];
  const moved = statements.filter((statement, index) => statement !== order[index]);
  if (moved.some((statement) => hasComment(statement) || isCommented(text, statement))) return [];
  const gaps = statements.map((statement, index) =>
    text.slice(endOf(statement), startOf(statements[index + 1] ?? last)),
  );
  return [markStatements(text, first, last, order.map((statement, index) => statement.text() + gaps[index]).join(""))];
}
