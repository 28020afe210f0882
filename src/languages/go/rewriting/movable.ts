// Go's own reasons why code cannot move. The engine has checked the reasons that all languages share.

import {
  initialValue,
  isCaptured,
  isChangedByClosure,
  isStable,
  type Use,
  usesIn,
  usesOutside,
  type Variable,
  variableAt,
  variablesIn,
} from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import { covers, type Splice } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { plainAssignment, signOf, userOf } from "../../../rewriting/tree/expressions.js";
import { functionOf, runningIn } from "../../../rewriting/tree/functions.js";
import { statementOf, statementsAfter } from "../../../rewriting/tree/statements.js";
import { asMarker } from "../../../rewriting/twins/markers.js";
import { dependsOnLaterCall, hasUnorderedRead, mayChangeMemory } from "./evaluation.js";
import { itemsOf } from "./grammar.js";
import { isNamedResult, scoping } from "./scoping.js";
import { isAddressed, isChangedInPlace, isOnlyRead } from "./storage.js";
import { builtInCalled, typeOfVariable } from "./types/inference.js";
import { shapeOf } from "./types/shapes.js";
import { GO_TYPES } from "./types/types.js";

/** A value that goes into a new function. */
export interface Input {
  variable: Variable;
  /** Whether the function gets a pointer to the variable, since a copy would not do. */
  isPointer: boolean;
}

/** Whether this node means something only in the function where it stands. */
function isBoundToFunction(code: Code, cut: Cut): boolean {
  if (code.is("fallthrough_statement")) return !covers(cut, code.enclosing("Switch"));
  // Such a `return` gives the values of the named results.
  if (code.is("Return")) return code.parts.length === 0 && functionOf(code)?.field("result") !== undefined;
  return code.is("defer_statement") || builtInCalled(code) === "recover";
}

function canBeValueOfCall(code: Code): boolean {
  const user = userOf(code);
  // `defer` and `go` evaluate the arguments of their call at once.
  if (user?.is("defer_statement", "go_statement", "Throw") || code.enclosing("const_spec") || code.fills("key"))
    return false;
  const takesTwoValues =
    user?.field("right") !== undefined && itemsOf(user.field("left")).length > 1 && !user.is("ForEach");
  const isCommaOk = (takesTwoValues || user?.is("var_group_spec")) && !code.is("Call");
  return !isCommaOk && isOnlyRead(code) && !dependsOnLaterCall(code);
}

/** A function with results must still end in a `return` or a `panic`, and one without cannot return a call. */
function keepsEnding(cut: Cut, fn: Code): boolean {
  const hasResults = fn.field("result") !== undefined;
  return !cut.endsFunction || hasResults === (cut.form === "return");
}

/** The compiler refuses a variable that is never read, and it must accept each twin. */
function isReadInBothTwins(uses: Use[]): boolean {
  const reads = uses.filter((use) => use.reads && !use.writes);
  const isOnlyIn = (side: "buggy" | "fixed", { code }: Use): boolean => {
    const markers = code.ancestors.flatMap((outer) => asMarker(outer) ?? []);
    return markers.some((marker) => covers(marker[side], code));
  };
  return reads.some((use) => !isOnlyIn("buggy", use)) && reads.some((use) => !isOnlyIn("fixed", use));
}

function leavesUnread(cut: Cut): boolean {
  const isUnreadOutside = (variable: Variable): boolean =>
    !cut.inputs.includes(variable) && !variable.scope.is("Function") && !isReadInBothTwins(usesOutside(variable, cut));
  const isUnreadInside = (variable: Variable): boolean =>
    !cut.outputs.includes(variable) && !isReadInBothTwins(usesIn(variable, cut));
  return [...cut.outputs, ...cut.scratch].some(isUnreadOutside) || cut.scratch.some(isUnreadInside);
}

/** A named result is also read by a bare `return`, and after a deferred call has recovered from a panic. */
function losesResult(variable: Variable, cut: Cut): boolean {
  const uses = usesIn(variable, cut);
  if (!isNamedResult(variable) || !uses.some((use) => use.writes)) return false;
  const isHandedBack = cut.outputs.includes(variable) || cut.form === "return";
  return !isHandedBack || variable.scope.has("defer_statement");
}

/** Whether a pointer or a function literal can see a change to a part of the variable. */
function isShared(variable: Variable): boolean {
  const isInClosure = variable.uses.some((use) => isCaptured(variable, use));
  return isAddressed(variable) || (isInClosure && isChangedInPlace(variable.uses));
}

/** Whether the code that stays behind could tell that the cut works on a copy of the variable. */
function needsOriginal(variable: Variable, cut: Cut): boolean {
  if (isShared(variable)) return true;
  if (!isChangedInPlace(usesIn(variable, cut))) return false;
  return isNamedResult(variable) || !(cut.endsFunction || cut.outputs.includes(variable));
}

/** `x.name` means the same if `x` is a pointer, and `&x` becomes `x`. */
function worksThroughPointer(variable: Variable, cut: Cut): boolean {
  const shape = shapeOf(typeOfVariable(variable, cut), variable.scope);
  if (!shape || shape.is("pointer_type", "interface_type")) return false;
  return usesIn(variable, cut).every(
    ({ code }) => code.parent?.is("Member") || (code.parent && signOf(code.parent) === "&"),
  );
}

function asInput(variable: Variable, cut: Cut): Input | undefined {
  if (!needsOriginal(variable, cut)) return { variable, isPointer: false };
  return worksThroughPointer(variable, cut) && !cut.outputs.includes(variable)
    ? { variable, isPointer: true }
    : undefined;
}

/** In the new function, the parameters share one scope with the cut's own statements. */
function clashes(cut: Cut, incoming: Variable[], all: Variable[]): boolean {
  const declared = all.filter((variable) => !incoming.includes(variable) && !covers(cut, variable.scope));
  return declared.some(({ name }) => incoming.some((variable) => variable.name === name));
}

/** Whether a function literal in the cut would keep a copy of a variable that can still change. */
function keepsStaleCopy(variable: Variable, fn: Code, cut: Cut): boolean {
  const isInLiteral = ({ code }: Use): boolean => functionOf(code) !== fn;
  if (!usesIn(variable, cut).some(isInLiteral)) return false;
  // Before Go 1.22, all rounds of a loop share its variables.
  if (variable.scope.is("Loop") || isNamedResult(variable)) return true;
  return !covers(fn, variable.scope) && !isStable(variable);
}

/** What a new top-level function for the cut must be given. Undefined if the cut cannot become one. */
export function inputsOf(fn: Code, cut: Cut): Input[] | undefined {
  if (cut.nodes.flatMap(runningIn).some((code) => isBoundToFunction(code, cut))) return undefined;
  if (cut.nodes.some((node) => node.is("Labeled")) || !keepsEnding(cut, fn) || leavesUnread(cut)) return undefined;
  if (cut.form === "value" && !canBeValueOfCall(cut.nodes[0])) return undefined;

  const all = variablesIn(scoping, cut.nodes);
  // The engine leaves out the variables that a function literal takes from the functions around it.
  const captured = all.filter(({ scope }) => !covers(fn, scope));
  const incoming = [...captured, ...cut.inputs];
  if (captured.some(isChangedByClosure) || all.some((variable) => losesResult(variable, cut))) return undefined;
  if (incoming.some((variable) => keepsStaleCopy(variable, fn, cut))) return undefined;
  if (clashes(cut, [...incoming, ...cut.scratch], all)) return undefined;

  const copied = [...cut.outputs, ...cut.scratch];
  if (copied.some(isShared) || cut.scratch.some((variable) => needsOriginal(variable, cut))) return undefined;
  if (![...incoming, ...copied].every((variable) => GO_TYPES.ofVariable(variable, cut))) return undefined;

  const inputs = incoming.map((variable) => asInput(variable, cut));
  return inputs.every((input) => input !== undefined) ? inputs : undefined;
}

/** The most later statements whose values can go into one struct with a variable's own. */
const LATER_FIELDS = 3;

/** Whether the variable's first value would be read too late in a literal that also holds the next variables' values. */
function mustBeReadFirst(variable: Variable): boolean {
  const value = initialValue(variable);
  const statement = value && statementOf(value);
  if (!statement || !hasUnorderedRead(value)) return false;
  const next = statementsAfter(statement).slice(0, LATER_FIELDS);
  return next.some((each) => each.is("Declaration") && runningIn(each).some(mayChangeMemory));
}

export function redirect(use: Code, expression: string): Splice | undefined {
  const variable = variableAt(scoping, use);
  const role = scoping.roleOf(use);
  if (!variable || role?.declares || role?.redeclares || !GO_TYPES.ofVariable(variable, use)) return undefined;
  if (isNamedResult(variable) || isChangedInPlace(variable.uses) || mustBeReadFirst(variable)) return undefined;
  return use.replacedBy(expression);
}

export function canReadLater(name: Code): boolean {
  return plainAssignment(name.parent)?.target === name || !hasUnorderedRead(name);
}
