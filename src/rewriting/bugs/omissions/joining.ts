// Some changes cannot be marked one by one, and become one change of the statements around them.
import { declaredAt, variablesIn } from "../../analysis/variables.js";
import type { Dialect } from "../../dialect.js";
import { lineCount, lineEnd, lineStart, marginAt, removingLines, unindented } from "../../text/lines.js";
import { extentOf, placed } from "../../text/moving.js";
import { covers, overlap, type Span, type Splice, spanOver, textOf } from "../../text/splices.js";
import type { Code } from "../../tree/code.js";
import { statementsAfter, statementsOf } from "../../tree/statements.js";
import { type Change, isDrop, replaceStatements, spanOf } from "../mutation.js";

/** A marker holds its code twice, and operators have to carry it. */
const MOST_LINES = 40;

/** Dropped statements that follow each other go as one, so that the blank lines around them are counted once. */
function withDropsJoined(changes: Change[]): Change[] {
  const result: Change[] = [];
  for (const change of changes.toSorted((a, b) => spanOf(a).start - spanOf(b).start)) {
    const previous = result.at(-1);
    const last = previous && isDrop(previous) ? previous.nodes.at(-1) : undefined;
    if (previous && last && isDrop(change) && statementsAfter(last)[0] === change.nodes[0])
      result[result.length - 1] = replaceStatements([...previous.nodes, ...change.nodes], "");
    else result.push(change);
  }
  return result;
}

function spliceOf(change: Change): Splice | undefined {
  const [first] = change.nodes;
  if (change.kind !== "statements") return change.kind === "expression" ? first.replacedBy(change.buggy) : undefined;
  const extent = extentOf(first, change.nodes.at(-1));
  if (!extent) return undefined;
  return isDrop(change) ? removingLines(first.source, extent) : placed(first.source, extent, change.buggy);
}

/** The statements that hold the span, and every use of the variables that they declare. */
function statementsOver(dialect: Dialect, block: Code, span: Span): Code[] {
  const statements = statementsOf(block).filter(({ start, end }) => end > span.start && start < span.end);
  const [first] = statements;
  if (!first) return [];
  const held = spanOver(first, statements.at(-1));
  const declared = variablesIn(dialect.scoping, statements).filter((variable) => covers(held, declaredAt(variable)));
  const end = Math.max(...declared.flatMap(({ uses }) => uses.map(({ code }) => code.end)));
  const needsMore = end > held.end && end <= block.end;
  return needsMore ? statementsOver(dialect, block, { start: held.start, end }) : statements;
}

function asOne(dialect: Dialect, changes: Change[]): Change | undefined {
  const spans = changes.map(spanOf);
  const span = spans[0] && spanOver(spans[0], spans.at(-1));
  const block = span && changes[0]?.nodes[0].ancestors.find((each) => each.is("Block") && covers(each, span));
  const [first, ...rest] = block && span ? statementsOver(dialect, block, span) : [];
  const extent = first && extentOf(first, rest.at(-1));
  const splices = changes.map(spliceOf);
  if (!first || !extent || !splices.every((splice) => splice !== undefined) || overlap(splices)) return undefined;
  const { source } = first;
  if (lineCount(source, extent) > MOST_LINES) return undefined;

  const lines = { start: lineStart(source, extent.start), end: lineEnd(source, extent.end) };
  const within = splices.map(({ start, end, text }) => ({
    start: Math.max(start, lines.start),
    end: Math.min(end, lines.end),
    text,
  }));
  const text = textOf(source, lines, within).replaceAll("\r\n", "\n");
  const trimmed = text.replace(/^[ \t\n]+|[ \t\n]+$/g, "");
  return replaceStatements([first, ...rest], unindented(trimmed, marginAt(source, extent.start)));
}

/** Undefined if the changes lie too far apart, or within each other. */
export function joined(dialect: Dialect, changes: Change[]): Change[] | undefined {
  const apart = withDropsJoined(changes);
  if (overlap(apart.map((change) => ({ ...spanOf(change), text: "" })))) return undefined;
  // What a marker declares cannot be used after it, not even in another marker.
  const declares = apart.some(({ nodes }) => nodes.some((node) => node.is("Declaration")));
  if (!declares || apart.length === 1) return apart;
  const one = asOne(dialect, apart);
  return one && [one];
}
