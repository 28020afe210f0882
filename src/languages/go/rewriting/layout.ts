// gofmt spaces an operator by how deep it lies: it prints `f(a + b)`, and `f(a+b, c)`. It also lines up the comments at
// the ends of lines. So code that has moved, or that has a new neighbour, needs its spaces set again.

import { endsLine, lineNumber, lineStart, marginAt, startsLine } from "../../../rewriting/text/lines.js";
import { covers, type Span, type Splice, textOf } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { allComments } from "../../../rewriting/tree/comments.js";
import { isReadable } from "../../../rewriting/tree/damage.js";
import { argumentsOf, binary, isComparison, operatorOf, signOf } from "../../../rewriting/tree/expressions.js";
import { widthOf } from "./syntax.js";

const ADDITION = 4;
const MULTIPLICATION = 5;

function precedenceOf(code: Code | undefined): number {
  const operator = operatorOf(code);
  if (/^([*/%&]|<<|>>|&\^)$/.test(operator)) return MULTIPLICATION;
  if (/^[-+|^]$/.test(operator)) return ADDITION;
  if (isComparison(code)) return 3;
  return ["", "||", "&&"].indexOf(operator);
}

/** An operation and those beneath it that need no parentheses. */
function chainOf(code: Code): Code[] {
  return code.is("Binary") ? [code, ...code.parts.flatMap(chainOf)] : [];
}

/** The precedence of an operator that would run into the sign after it without a space, as in `a - -b`. */
function precedenceOfClash(operation: Code): number {
  const right = operation.parts[1];
  const signs = operatorOf(operation) + (right ? signOf(right) : "");
  if (!right?.is("Unary")) return 0;
  if (/^(\/\*|&&|&\^)$/.test(signs)) return MULTIPLICATION;
  return /^(\+\+|--)$/.test(signs) ? ADDITION : 0;
}

/** The highest precedence that still gets spaces. */
function highestSpaced(operation: Code, depth: number): number {
  const chain = chainOf(operation);
  const clash = Math.max(...chain.map(precedenceOfClash));
  if (clash > 0) return clash;
  if (depth > 1) return ADDITION - 1;
  const precedences = chain.map(precedenceOf);
  return precedences.includes(ADDITION) && precedences.includes(MULTIPLICATION) ? ADDITION : MULTIPLICATION;
}

/** Sets the gap between two spans, unless it holds a line break or a comment. */
function gap(source: string, before: Span, after: Span, isSpaced: boolean): Splice[] {
  const old = source.slice(before.end, after.start);
  const text = isSpaced ? " " : "";
  return /^[ \t]*$/.test(old) && old !== text ? [{ start: before.end, end: after.start, text }] : [];
}

function operatorGaps(code: Code, depth: number): Splice[] {
  const operation = binary(code);
  if (!operation) return [];
  const { left, sign, right } = operation;
  const isSpaced = precedenceOf(code) <= highestSpaced(code, depth);
  return [...gap(code.source, left, sign, isSpaced), ...gap(code.source, sign, right, isSpaced)];
}

function colonGaps(slice: Code, depth: number): Splice[] {
  const indices = slice.parts.slice(1);
  const isSpaced = depth === 1 && indices.length > 1 && indices.some((index) => index.is("Binary"));
  const colons = slice.tokens.filter(({ text }) => text === ":");
  return indices.flatMap((index) =>
    colons.flatMap((colon) =>
      colon.start < index.start ? gap(slice.source, colon, index, isSpaced) : gap(slice.source, index, colon, isSpaced),
    ),
  );
}

/** How deep a part lies, if its parent lies at `depth`. A statement starts at 1. */
function depthOf(part: Code, parent: Code, depth: number): number {
  if (parent.is("Binary")) {
    const goesOn = part === parent.parts[0] && precedenceOf(part) === precedenceOf(parent);
    return goesOn ? depth : depth + 1;
  }
  if (parent.is("Parenthesized")) return Math.max(1, depth - 1);
  if (parent.is("Subscript", "slice_expression")) return part.fills("operand") ? 1 : depth + 1;
  if (parent.is("Call")) return argumentsOf(parent).length > 1 ? depth + 1 : depth;
  if (parent.is("Update")) return 2;
  if (parent.is("Assignment", "short_var_declaration"))
    return parent.parts.every((side) => side.is("expression_list")) ? 2 : 1;
  const passesDepthOn = parent.is("Unary", "Await", "Member", "Cast", "Spread", "argument_list", "expression_list");
  return passesDepthOn && signOf(parent) !== "*" ? depth : 1;
}

function spacing(code: Code, depth: number): Splice[] {
  const own = code.is("slice_expression") ? colonGaps(code, depth) : operatorGaps(code, depth);
  return [...own, ...code.parts.flatMap((part) => spacing(part, depthOf(part, code, depth)))];
}

/** A line of a statement that ends in a comment. */
interface CommentedLine {
  line: number;
  margin: string;
  /** The code between the margin and the comment. */
  code: Span;
  comment: Span;
}

function commentedLines(declaration: Code): CommentedLine[] {
  const { source } = declaration;
  return allComments(declaration).flatMap((comment) => {
    if (!covers(declaration, comment) || startsLine(source, comment.start) || !endsLine(source, comment.end)) return [];
    const margin = marginAt(source, comment.start);
    const start = lineStart(source, comment.start) + margin.length;
    const end = start + source.slice(start, comment.start).replace(/[ \t]+$/, "").length;
    // Fields, constants and entries have columns of their own, which no operator changes.
    const isInTable = [declaration.at(start), ...declaration.at(start).ancestors].find((outer) =>
      outer.is("Block", "Arguments", "field_declaration_list", "var_spec_list", "const_declaration"),
    );
    return isInTable?.is("Block") ? { line: lineNumber(source, start), margin, code: { start, end }, comment } : [];
  });
}

/** The comments of neighbouring lines with one margin start in one column. `edits` change the widths of those lines. */
function alignment(declaration: Code, edits: Splice[]): Splice[] {
  const runs: CommentedLine[][] = [];
  for (const each of commentedLines(declaration)) {
    const run = runs.at(-1);
    const above = run?.at(-1);
    if (run && above?.line === each.line - 1 && above.margin === each.margin) run.push(each);
    else runs.push([each]);
  }
  const width = ({ code }: CommentedLine): number => widthOf(textOf(declaration.source, code, edits));
  return runs.flatMap((run) => {
    const column = Math.max(...run.map(width)) + 1;
    return run.map((each) => ({
      start: each.code.end,
      end: each.comment.start,
      text: " ".repeat(column - width(each)),
    }));
  });
}

export function layout(declaration: Code): Splice[] {
  if (!declaration.text.includes("func") || !isReadable(declaration)) return [];
  const edits = spacing(declaration, 1);
  return [...edits, ...alignment(declaration, edits)];
}
