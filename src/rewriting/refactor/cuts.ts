import { groupBy } from "../../support/collections.js";
import { isLast, jumpsOut, leaves } from "../analysis/flow.js";
import { usesIn, usesOutside, type Variable } from "../analysis/variables.js";
import type { Cut, DataFlow, Piece } from "../cut.js";
import { lineCount } from "../text/lines.js";
import { extentOf } from "../text/moving.js";
import { covers, type Span, spanOver } from "../text/splices.js";
import { between, type Code } from "../tree/code.js";
import { assignment, hasLongString, isCallee, isOwner, signOf, withParentheses } from "../tree/expressions.js";
import { bodyOf, functionOf, runningIn } from "../tree/functions.js";
import type { Kind } from "../tree/grammar.js";
import { statementsBefore, statementsOf } from "../tree/statements.js";
import { dataFlowOf, isCaught } from "./data-flow.js";
import { remoteness, type Spot, statementsAround } from "./spots.js";

const MOST_STATEMENTS = 7;
const MOST_LINES = 60;
const MOST_INPUTS = 6;
/** How many statements before the anchor's may hold an expression that is worth cutting out. */
const STATEMENTS_SEARCHED = 4;

const VALUES: Kind[] = ["Binary", "Ternary", "Unary", "Cast", "Call", "New", "Comprehension"];

function isAsynchronous(code: Code): boolean {
  return code.is("Await") || (code.is("ForEach", "With") && (code.hasToken("async") || code.hasToken("await")));
}

/** Whether a declaration would be left with no purpose, or a variable handed back before it has a value. */
function leavesEmptyVariable(piece: Piece, { outputs, scratch }: DataFlow): boolean {
  const isOnlyDeclared = (variable: Variable): boolean =>
    usesIn(variable, piece).every(({ code }) => code.parent?.is("Declarator") && !assignment(code.parent));
  const isAbandoned = (variable: Variable): boolean =>
    !outputs.includes(variable) && usesOutside(variable, piece).length === 1;
  return outputs.some(isOnlyDeclared) || scratch.some(isAbandoned);
}

/** Makes the checks that statements and expressions share. */
function asCut(spot: Spot, piece: Piece, formOf: (flow: DataFlow) => Cut["form"]): Cut | undefined {
  const [first] = piece.nodes;
  if (spot.draft.isOneSided(first) || piece.nodes.some(hasLongString)) return undefined;
  const flow = dataFlowOf(spot, piece);
  if (!flow || flow.inputs.length > MOST_INPUTS || leavesEmptyVariable(piece, flow)) return undefined;

  const running = piece.nodes.flatMap(runningIn);
  const form = formOf(flow);
  const yields = running.some((code) => code.is("Yield"));
  // An exception that passes through a generator of its own may come out as another.
  if (yields && (isCaught(first, spot.fn) || form === "return" || spot.fn.hasToken("async"))) return undefined;
  return { ...piece, ...flow, form, yields, awaits: running.some(isAsynchronous) };
}

function statementCut(spot: Spot, nodes: Cut["nodes"]): Cut | undefined {
  const [first] = nodes;
  const last = nodes.at(-1) ?? first;
  const span = extentOf(first, last);
  if (!span || lineCount(first.source, span) > MOST_LINES) return undefined;
  const running = nodes.flatMap(runningIn);
  if (running.some((code) => code.is("Break", "Continue") && jumpsOut(code, span))) return undefined;

  const returns = running.filter((code) => code.is("Return"));
  const isAtEnd = isLast(spot.fn, last);
  const endsFunction = isAtEnd || (returns.length > 0 && nodes.some(leaves));
  // A call cannot return for its caller on some paths only. And the code after a `throw` counts on not being reached.
  if (!endsFunction && (returns.length > 0 || nodes.some(leaves))) return undefined;

  const mustReturn = returns.some(({ parts }) => parts.length > 0 || !isAtEnd);
  return asCut(spot, { ...span, nodes, endsFunction }, ({ outputs }) => {
    if (mustReturn) return "return";
    return outputs.length > 0 ? "assign" : "call";
  });
}

/** Whether a call could stand where the expression does, and mean the same. */
function isValuePlace(code: Code): boolean {
  const { parent } = code;
  if (!parent || code.enclosing("Interpolation", "Decorator", "Type", "Parameters", "Delete", "Preamble")) return false;
  if (parent.is("Parenthesized")) return isValuePlace(parent);
  if (isCallee(code) || signOf(parent) === "delete" || parent.is("ExpressionStatement")) return false;
  if (parent.is("For") && !code.fills("condition")) return false;
  // An optional chain also skips what follows it, and a call in its place would not.
  const goesOn = isOwner(code) || (parent.is("Cast") && parent.start === code.start);
  return !goesOn || !code.has("OptionalChain", "Await");
}

export function valueCut(spot: Spot, code: Code): Cut | undefined {
  if (!isValuePlace(code) || functionOf(code) !== spot.fn) return undefined;
  if (runningIn(code).some((each) => each.is("Assignment", "Update", "Yield"))) return undefined;
  if (between(code, spot.fn).some((each) => each.is("Class", "Members"))) return undefined;
  return asCut(spot, { ...spanOver(code), nodes: [code], endsFunction: false }, () => "value");
}

/** The runs of a block's statements that lie near some of them. A long run counts only if it goes on to the block's end. */
function runsNear(all: Code[], near: Code[]): Cut["nodes"][] {
  const positions = near.map((statement) => all.indexOf(statement));
  const from = Math.max(0, Math.min(...positions) - MOST_STATEMENTS);
  const window = all.slice(from, Math.max(...positions) + MOST_STATEMENTS + 1);
  const runs: Cut["nodes"][] = [];
  for (const [start, first] of window.entries()) {
    for (let end = start + 1; end <= window.length; end++) {
      const endsBlock = window[end - 1] === all.at(-1);
      if (end - start <= MOST_STATEMENTS || endsBlock) runs.push([first, ...window.slice(start + 1, end)]);
    }
  }
  return runs;
}

function statementCuts(spot: Spot): Cut[] {
  const byBlock = groupBy(statementsAround(spot), (statement) => statement.parent);
  return [...byBlock].flatMap(([block, near]) => {
    const all = block === spot.fn.field("body") ? bodyOf(spot.fn) : statementsOf(block);
    return runsNear(all, near).flatMap((run) => statementCut(spot, run) ?? []);
  });
}

function valueCuts(spot: Spot): Cut[] {
  const { fn, anchor } = spot;
  const statements = statementsAround(spot).flatMap((statement) => [
    ...statementsBefore(statement).slice(-STATEMENTS_SEARCHED),
    statement,
  ]);
  const heads = statements.flatMap((statement) => statement.parts.filter((part) => !part.is("Block")));
  const nearby = new Set([anchor, ...anchor.ancestors, ...heads.flatMap((head) => head.all())]);
  // A value also counts if it goes into a variable that the anchor uses.
  const withTarget = (code: Code): Code => (code.parent?.is("Assignment", "Declarator") ? code.parent : code);
  return [...nearby]
    .filter((code) => code.is(...VALUES) && covers(fn, code) && remoteness(spot, withTarget(code)) !== undefined)
    .flatMap((code) => valueCut(spot, code) ?? []);
}

const cutsBySpot = new WeakMap<Spot, Cut[]>();

/** The runs of statements, and the expressions, that hold the anchor or lie near it. */
export function cutsOf(spot: Spot): Cut[] {
  const cuts = cutsBySpot.get(spot) ?? [...statementCuts(spot), ...valueCuts(spot)];
  cutsBySpot.set(spot, cuts);
  return cuts;
}

/** The text that a call replaces. */
export const replacedSpan = (cut: Cut): Span => (cut.form === "value" ? withParentheses(cut.nodes[0]) : cut);
