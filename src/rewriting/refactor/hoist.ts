import { isChangedByClosure, variableAt } from "../analysis/variables.js";
import type { Dual } from "../contract.js";
import type { Cut } from "../cut.js";
import { freeLocal, nounOf, subjectsFor } from "../naming/nouns.js";
import { flagNames, isPredicate } from "../naming/predicates.js";
import { pairs } from "../naming/words.js";
import { extentOf, insertingBefore, lifted } from "../text/moving.js";
import { rejoined } from "../text/style.js";
import { between, type Code } from "../tree/code.js";
import {
  binary,
  changedBy,
  isCallee,
  isConstant,
  isLiteral,
  isLogical,
  isSelf,
  ownerOf,
  plainAssignment,
  signOf,
  userOf,
  withParentheses,
} from "../tree/expressions.js";
import type { Kind } from "../tree/grammar.js";
import { statementOf } from "../tree/statements.js";
import type { Plan } from "../writer.js";
import { cutsOf, valueCut } from "./cuts.js";
import { helperPlaceOf } from "./extract.js";
import { revealsBug } from "./merit.js";
import { best, type Option } from "./options.js";
import { type Spot, spotAfter, statementsAround } from "./spots.js";

// Gives a part of an expression a variable of its own, for operators that need a variable to work on.

/** These evaluate each of their parts once, from left to right. */
const IN_ORDER: Kind[] = [
  "Binary",
  "Unary",
  "Parenthesized",
  "Cast",
  "Call",
  "New",
  "Arguments",
  "KeywordArgument",
  "Member",
  "Subscript",
  "Assignment",
  "Declarator",
];

/** Whether it makes no difference if this code is evaluated later than the rest of its statement. */
function isInert({ draft }: Spot, code: Code): boolean {
  if (isLiteral(code) || isSelf(code) || code.is("Type") || code.fills("name")) return true;
  if (!code.is("Name") || !draft.dialect.canReadLater(code)) return false;
  const variable = variableAt(draft.dialect.scoping, code);
  return !variable || !isChangedByClosure(variable);
}

/** Whether `part` is surely evaluated, and before anything else in its parent that matters. */
function comesFirstInParent(spot: Spot, part: Code): boolean {
  const { parent } = part;
  if (!parent) return false;
  if (parent.is("If", "Ternary")) return part.fills("condition") && !parent.field("initializer");
  if (parent.is("Declaration")) return part === parent.part("Declarator");
  if (parent.is("ExpressionStatement", "Return")) return part === parent.parts[0];

  const maySkipParts = parent.has("OptionalChain") || /^(&&|\|\||\?\?)=$/.test(signOf(parent));
  if (!parent.is(...IN_ORDER) || maySkipParts) return false;
  // Like `&&`, a chain of comparisons stops at the first that fails.
  if (isLogical(parent) || (parent.is("Binary") && !binary(parent))) return part === parent.parts[0];
  const assigned = plainAssignment(parent);
  if (assigned && part !== assigned.value) return false;
  if (assigned && isSelf(ownerOf(assigned.target)) && assigned.target.is("Member")) return true;
  return parent.parts.every((other) => other.start >= part.start || isInert(spot, other));
}

function namesFor(spot: Spot, code: Code): string[] {
  const subjects = subjectsFor(spot, [code]);
  if (isPredicate(code)) return flagNames(code, subjects);
  const noun = nounOf(code);
  return [noun, ...pairs([...subjects.slice(0, 1), "current", "next"], [noun || "value"])];
}

export interface Hoisting extends Plan {
  /** The new variable. It is not among `names`, since later operators may treat it as any other. */
  variable: string;
}

/** Gives the expression of a cut a variable, just before its statement. */
function hoisting(spot: Spot, cut: Cut): Hoisting | undefined {
  const { write, types } = spot.draft.dialect;
  const [code] = cut.nodes;
  const statement = statementOf(code);
  if (cut.form !== "value" || !statement || !extentOf(statement) || !helperPlaceOf(spot, cut)) return undefined;
  const isVariableAlready = plainAssignment(userOf(code))?.target.is("Name") ?? false;
  const way = [code, ...between(code, statement)];
  if (isVariableAlready || !way.every((part) => comesFirstInParent(spot, part))) return undefined;

  if (types.canBeVariable?.(code) === false) return undefined;
  const variable = freeLocal(spot, namesFor(spot, code));
  const value = rejoined(lifted(code.source, code), write.width);
  const type = types.ofResult(cut);
  if (!variable || value.includes("\n") || (types.localsNeedTypes && !type)) return undefined;
  const declaration = insertingBefore(statement, write.constant(variable, value, type));
  return { variable, names: [], splices: [declaration, withParentheses(code).replacedBy(variable)] };
}

/** Whether the code reads a field or an element. That is too little for a function, and enough for a variable. */
function isPlainRead({ draft }: Spot, code: Code): boolean {
  const { scoping } = draft.dialect;
  if (changedBy(userOf(code)) === code || isCallee(code) || isConstant(code)) return false;
  if (code.is("Member", "Subscript")) return !draft.made.has(ownerOf(code)?.text ?? "");
  const isField =
    scoping.hasDeclarations && code.is("Name") && scoping.roleOf(code)?.reads && !variableAt(scoping, code);
  return isField === true && /^_?[a-z]/.test(code.text);
}

/** The expressions in the statements around the anchor that could get a variable. */
function valuesAtAnchor(spot: Spot): Cut[] {
  const statements = statementsAround(spot);
  const isAtAnchor = (code: Code): boolean => statements.some((statement) => statement === statementOf(code));
  const computed = cutsOf(spot).filter(({ form, nodes }) => form === "value" && isAtAnchor(nodes[0]));
  const nodes = new Set(statements.flatMap((statement) => statement.all()));
  const reads = [...nodes].filter((code) => isPlainRead(spot, code) && isAtAnchor(code));
  return [...computed, ...reads.flatMap((code) => valueCut(spot, code) ?? [])].filter((cut) => !revealsBug(spot, cut));
}

/** A flag is a poor thing to hand around. */
const FLAG_PENALTY = 3;
/** The second step of a rewrite may be this poor, since the first has been scored already. */
const LEAST_SECOND_SCORE = -2.5;

/**
 * Options that first give an expression at the anchor a variable, and then apply an operator to that variable.
 * `scoreOf` scores the expression.
 */
export function afterHoisting(
  spot: Spot,
  scoreOf: (cut: Cut) => number,
  optionsFor: (spot: Spot, variable: string) => Option[],
): Option[] {
  return valuesAtAnchor(spot).flatMap((cut) => {
    const plan = hoisting(spot, cut);
    if (!plan) return [];
    const make = (): Dual | undefined => {
      const next = spotAfter(spot, [plan]);
      return next && best(optionsFor(next, plan.variable).filter(({ score }) => score >= LEAST_SECOND_SCORE));
    };
    return { score: scoreOf(cut) - (isPredicate(cut.nodes[0]) ? FLAG_PENALTY : 0), make };
  });
}
