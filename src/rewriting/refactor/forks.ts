import { usesIn, type Variable } from "../analysis/variables.js";
import type { Cut } from "../cut.js";
import type { Dialect } from "../dialect.js";
import { specialCaseNames } from "../naming/helpers.js";
import { lineCount } from "../text/lines.js";
import { extentOf, lifted, placed } from "../text/moving.js";
import { covers, type Span, textOf } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { withParentheses } from "../tree/expressions.js";
import { isListed, statementOf } from "../tree/statements.js";
import { BUG } from "../twins/marker-name.js";
import { type CodeMarker, statementsOfSide } from "../twins/markers.js";
import { sidesOf } from "../twins/sides.js";
import type { Plan } from "../writer.js";
import { cutsOf, replacedSpan } from "./cuts.js";
import { extracting, worth } from "./extract.js";
import type { Gate } from "./gates.js";
import { HOPELESS } from "./options.js";
import type { Spot } from "./spots.js";

// A fork splits the way to the bug in two. Inputs that pass a gate go on to the bug, and all others get the fixed code.

export interface Fork {
  /** The statement or expression before which the gate is evaluated. */
  at: Code;
  score: number;
  gated(gate: Gate): Plan | undefined;
}

const MOST_COPIED_LINES = 25;

const SCORE = {
  /** These are for a copy in a function of its own, by the form of its cut. */
  copy: { return: 3, call: 1.5, assign: 1.5, value: -1 },
  perWorthOfCopy: 0.25,
  perCopiedLine: -0.2,
  /** These are for a fork right at the marker. */
  twoExpressions: -3,
  twoBlocks: -2,
  skippedStatements: 2.5,
  skippedGuard: 0,
};

/** What the fixed twin has for a span that holds the marker, at the left edge. */
export function fixedText(marker: CodeMarker, span: Span): string {
  const { code, fixed, kind } = marker;
  const { source } = code;
  if (kind === "expression") return lifted(source, span, [code.replacedBy(fixed.text)]);

  // That edit is of whole lines. Here the first line's margin and the last line's end must stay.
  const [lines = code.replacedBy("")] = sidesOf(marker).fixed;
  const end = lines.start + textOf(source, lines).replace(/\r?\n$/, "").length;
  const text = lines.text.replace(/^[ \t]*|\r?\n$/g, "");
  return lifted(source, span, [{ start: code.start, end: Math.min(end, span.end), text }]);
}

/** A ternary to stand in the place of `code`. */
function choosing({ write }: Dialect, code: Code, gate: Gate, special: string, usual: string): string {
  if (!write.ternary) throw new Error("A language without a ternary must not let an expression be an arm of one.");
  const asArm = (text: string): string => {
    const isOneCall = /^[\w.]+\([^()]*\)$/.test(text);
    const mayBindLoosely = /\?|\bif\b|\blambda\b|[=-]>|\n/.test(text);
    return mayBindLoosely && !isOneCall ? `(${text})` : text;
  };
  const choice = write.ternary(gate.holds, asArm(special), asArm(usual));
  const { parent } = withParentheses(code);
  const needsNoParentheses = parent?.is("Parenthesized", "Return", "Arguments", "Assignment", "Declarator");
  return needsNoParentheses ? choice : `(${choice})`;
}

/** The code that calls the special case if the gate holds, and otherwise does what the fixed twin does. */
function branching(dialect: Dialect, marker: CodeMarker, cut: Cut, gate: Gate, calling: string): string {
  const { write } = dialect;
  const [first, ...others] = cut.nodes;
  const usual = fixedText(marker, cut);
  if (cut.form === "value") return choosing(dialect, first, gate, calling, usual);
  if (cut.form === "return") return `${write.ifElse(gate.holds, calling)}\n${usual}`;
  const isLoneIf = others.length === 0 && first.is("If") && first !== marker.code && first.start === cut.start;
  return write.ifElse(gate.holds, calling, usual, isLoneIf);
}

function canCopy({ draft }: Spot, marker: CodeMarker, cut: Cut): boolean {
  const { scoping, types } = draft.dialect;
  if (!covers(cut, marker.code) || lineCount(draft.text, cut) > MOST_COPIED_LINES) return false;
  if (cut.form === "value") return types.canBeArm(cut.nodes[0]);
  // A declaration in one arm of the fork would not be seen after it.
  const isDeclaredInside = (variable: Variable): boolean =>
    usesIn(variable, cut).some((use) => use.declares || use.redeclares);
  return !scoping.hasDeclarations || !cut.outputs.some(isDeclaredInside);
}

/** A special case gets a function with a copy of the code, and only the copy has the bug. */
function forkThroughCopy(spot: Spot, marker: CodeMarker, cut: Cut): Fork {
  const { dialect, text } = spot.draft;
  const gated = (gate: Gate): Plan | undefined => {
    const copy = extracting(spot, cut, { names: specialCaseNames(spot, cut, gate.noun) });
    if (!copy) return undefined;
    const branch = placed(text, replacedSpan(cut), branching(dialect, marker, cut, gate, copy.calling));
    return { names: copy.names, splices: [branch, copy.definition] };
  };
  const score =
    SCORE.copy[cut.form] + SCORE.perWorthOfCopy * worth(spot, cut) + SCORE.perCopiedLine * lineCount(text, cut);
  return { at: cut.nodes[0], score, gated };
}

function forkAtMarker({ draft }: Spot, marker: CodeMarker): Fork | undefined {
  const { dialect, text } = draft;
  const { write, types } = dialect;
  const { code, buggy, fixed } = marker;
  const own = lifted(text, code);
  const usual = fixedText(marker, code);
  const fork = (score: number, span: Span, written: (gate: Gate) => string): Fork => ({
    at: code,
    score,
    gated: (gate) => ({ names: [], splices: [placed(text, span, written(gate))] }),
  });

  if (marker.kind === "expression") {
    if (own.includes("\n") || types.narrows(code) || !types.canBeArm(code)) return undefined;
    return fork(SCORE.twoExpressions, withParentheses(code), (gate) => choosing(dialect, code, gate, own, usual));
  }
  const fixedStatements = statementsOfSide(fixed);
  if (!extentOf(code) || lineCount(text, code) > MOST_COPIED_LINES || fixedStatements.some(types.narrows))
    return undefined;
  if (statementsOfSide(buggy).length > 0) {
    return fork(SCORE.twoBlocks, code, (gate) => write.ifElse(gate.holds, own, usual));
  }
  // Code that the bug leaves out is now left out in one case only.
  const score = fixedStatements[0]?.is("If") ? SCORE.skippedGuard : SCORE.skippedStatements;
  return fork(score, code, (gate) => write.ifElse(BUG, write.ifElse(gate.fails, usual), usual));
}

/** The forks through a copy come first, the best of them first. One at the marker itself comes last. */
export function forksOf(spot: Spot, marker: CodeMarker): Fork[] {
  const copies = cutsOf(spot)
    .filter((cut) => canCopy(spot, marker, cut))
    .map((cut) => forkThroughCopy(spot, marker, cut))
    .sort((a, b) => b.score - a.score);
  const forks = [...copies, forkAtMarker(spot, marker)].filter((fork) => fork !== undefined);
  // A probe cannot go around an expression that starts its statement.
  const canProbe = ({ at }: Fork): boolean => isListed(at) || at.start !== statementOf(at)?.start;
  return forks.filter((fork) => fork.score > HOPELESS && canProbe(fork));
}
