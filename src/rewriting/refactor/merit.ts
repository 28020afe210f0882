import { sum } from "../../support/collections.js";
import { initialValue, type Use, usesIn, usesOutside, type Variable } from "../analysis/variables.js";
import type { Cut } from "../cut.js";
import { covers } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import {
  argumentsOf,
  assignment,
  calledName,
  calledPath,
  isLiteral,
  ownerOf,
  receiverOf,
  unwrapped,
} from "../tree/expressions.js";
import { bodyOf, nameOf } from "../tree/functions.js";
import type { Kind } from "../tree/grammar.js";
import { coreOf, effectOf } from "../tree/statements.js";
import { shown, shownNodes } from "../twins/markers.js";
import type { Draft } from "./draft.js";
import { HOPELESS } from "./options.js";
import type { Spot } from "./spots.js";

// Scores a cut by how gladly a maintainer would make it a function. A good cut has about 4, and a poor one less than 0.

/** What a node counts for as work, where one operation is 1. */
const WORK = { plainAssignment: 0.4, subscript: 0.5, passingOn: 0.3, cast: 0.7 };
const OPERATIONS: Kind[] = [
  "Binary",
  "Ternary",
  "Update",
  "Loop",
  "If",
  "Throw",
  "Comprehension",
  "Generator",
  "Yield",
];

/** Whether the code calls a function, or makes an object of a class, that an operator has added. */
export function callsMade({ made }: Draft, code: Code | undefined): boolean {
  return made.has(calledName(code)) || made.has(calledPath(code).replace(/<.*/, ""));
}

/** What an operator has added only passes values along, so it counts for little or nothing. */
function workIn(draft: Draft, code: Code): number {
  const { made } = draft;
  if (code.is(...OPERATIONS)) return 1;
  if (code.is("Cast")) return WORK.cast;
  const assigned = assignment(code);
  if (assigned) {
    if (made.has(assigned.target.text)) return 0;
    return assigned.operator === "=" ? WORK.plainAssignment : 1;
  }
  const isOfMadeObject = made.has((ownerOf(code) ?? receiverOf(code))?.text ?? "");
  if (code.is("Subscript")) return isOfMadeObject ? 0 : WORK.subscript;
  if (!code.is("Call", "New") || isOfMadeObject) return 0;
  const isBare = !receiverOf(code) && argumentsOf(code).length === 0;
  return isBare || callsMade(draft, code) ? WORK.passingOn : 1;
}

/** About the number of operations in some code. */
export function work(draft: Draft, nodes: Code[]): number {
  return sum(nodes.flatMap(shownNodes).map((code) => workIn(draft, code)));
}

/** Whether the buggy twin would show a parameter that nothing reads or a result that nothing changes, and so give the bug away. */
export function revealsBug({ draft }: Spot, cut: Cut): boolean {
  const areOnlyInFix = (uses: Use[]): boolean => uses.length > 0 && uses.every(({ code }) => draft.isHidden(code));
  const isIdleInput = (variable: Variable): boolean => areOnlyInFix(usesIn(variable, cut));
  const isIdleOutput = (variable: Variable): boolean =>
    areOnlyInFix(usesIn(variable, cut).filter((use) => use.writes)) ||
    areOnlyInFix(usesOutside(variable, cut).filter((use) => use.reads));
  const isEmpty = cut.form !== "value" && cut.nodes.flatMap(shownNodes).length < 2;
  return isEmpty || [...cut.inputs, ...cut.scratch].some(isIdleInput) || cut.outputs.some(isIdleOutput);
}

export function isWholeBody({ fn }: Spot, { nodes }: Cut): boolean {
  const statements = bodyOf(fn);
  const [first] = statements;
  if (!first || statements.length !== nodes.length) return false;
  const core = coreOf(first);
  return nodes[0] === first || (core !== undefined && unwrapped(core) === nodes[0]);
}

/** Whether a local that only the cut uses would stay behind with its first value, just to be passed in. */
function strandsLocal(cut: Cut): boolean {
  return cut.inputs.some((variable) => {
    const value = initialValue(variable);
    const isTrivial = value !== undefined && (isLiteral(value) || value.parts.length === 0);
    return isTrivial && variable.uses.slice(1).every(({ code }) => covers(cut, code));
  });
}

/** Whether unrelated statements come before the making of the result, so that one name would stand for two things. */
function doesTwoThings(cut: Cut): boolean {
  const [first] = cut.nodes;
  const last = cut.nodes.at(-1) ?? first;
  const isMadeAtEnd = (variable: Variable): boolean => usesIn(variable, cut).every(({ code }) => covers(last, code));
  return cut.nodes.length > 1 && cut.outputs.some(isMadeAtEnd) && !assignment(effectOf(first));
}

const BEST_SUBSTANCE = 4;
/** Each doubling of a function's work adds this much to its merit. */
const MERIT_PER_DOUBLING = 1.5;
const MOST_WORK = 30;
const USUAL_INPUTS = 3;

const PENALTY = {
  tooMuchWork: 2,
  emptiesFunction: 2.5,
  emptiesHelper: 4,
  loneStatement: 1,
  loneCall: 1,
  twoThings: 2.5,
  returnsMadeObject: 3,
  strandsLocal: 1.5,
  generator: 0.5,
  endsInBareReturn: 3,
  eachExtraInput: 0.8,
  eachExtraOutput: 1.2,
  eachScratchVariable: 1.5,
};

function penaltyOf(spot: Spot, cut: Cut, moved: number): number {
  const { draft, fn } = spot;
  const { nodes, inputs, outputs, scratch, form } = cut;
  const last = nodes.at(-1) ?? nodes[0];
  let penalty = 0;
  if (moved > MOST_WORK) penalty += PENALTY.tooMuchWork;
  if (work(draft, bodyOf(fn)) - moved < 1) {
    penalty += draft.made.has(nameOf(fn)) ? PENALTY.emptiesHelper : PENALTY.emptiesFunction;
  }
  if (form !== "value" && nodes.length === 1 && coreOf(last)) penalty += PENALTY.loneStatement;
  if (form === "value" && shown(last).is("Call") && moved < 2) penalty += PENALTY.loneCall;
  if (doesTwoThings(cut)) penalty += PENALTY.twoThings;
  if (outputs.some(({ name }) => draft.made.has(name))) penalty += PENALTY.returnsMadeObject;
  if (strandsLocal(cut)) penalty += PENALTY.strandsLocal;
  if (cut.yields) penalty += PENALTY.generator;
  if (last.is("Return") && last.parts.length === 0) penalty += PENALTY.endsInBareReturn;
  penalty += Math.max(0, inputs.length - USUAL_INPUTS) * PENALTY.eachExtraInput;
  penalty += Math.max(0, outputs.length - 1) * PENALTY.eachExtraOutput;
  return penalty + scratch.length * PENALTY.eachScratchVariable;
}

/** The merit of a cut by itself, wherever its function would go. */
export function merit(spot: Spot, cut: Cut): number {
  const moved = work(spot.draft, cut.nodes);
  const onlyRenamesHelper = spot.draft.made.has(nameOf(spot.fn)) && isWholeBody(spot, cut);
  if (moved < 1 || onlyRenamesHelper || revealsBug(spot, cut)) return HOPELESS;
  const substance = Math.min(BEST_SUBSTANCE, MERIT_PER_DOUBLING * Math.log2(moved + 0.5));
  return substance - penaltyOf(spot, cut, moved);
}
