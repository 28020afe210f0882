// Within one statement Go orders only the calls. Its compiler reads fields and elements after all of them, so a read
// that moves into a call, or into an earlier statement, can get another value.

import { isChangedByClosure, variableAt } from "../../../rewriting/analysis/variables.js";
import type { Code } from "../../../rewriting/tree/code.js";
import {
  calleeOf,
  isCallee,
  isLogical,
  lastName,
  ownerOf,
  receiverOf,
  signOf,
} from "../../../rewriting/tree/expressions.js";
import { runningIn } from "../../../rewriting/tree/functions.js";
import { asMarker } from "../../../rewriting/twins/markers.js";
import { packageOf } from "./package.js";
import { scoping } from "./scoping.js";
import { isAddressed } from "./storage.js";
import { builtInCalled, convertedTo, standardPackageAt, typeOf } from "./types/inference.js";
import { basicTypeOf } from "./types/shapes.js";
import { isPureFunction } from "./types/standard-library.js";

/** Whether a call surely changes nothing. */
export function isHarmless(call: Code): boolean {
  if (call.is("New") || /^(len|cap|min|max|make|new)$/.test(builtInCalled(call)) || convertedTo(call)) return true;
  const standard = standardPackageAt(receiverOf(call));
  return standard !== undefined && isPureFunction(standard, lastName(calleeOf(call)));
}

/** A call or a receive that may change what other code reads. */
export function mayChangeMemory(code: Code): boolean {
  return code.is("Await") || (code.is("Call") && !asMarker(code) && !isHarmless(code));
}

/** Whether this node by itself reads something that a call could change. */
function readsMemory(code: Code): boolean {
  if (code.is("Member")) return !isCallee(code);
  if (code.is("Subscript")) return basicTypeOf(typeOf(ownerOf(code)), code) !== "string";
  if (!code.is("Name")) return signOf(code) === "*";
  const variable = variableAt(scoping, code);
  if (variable) return isAddressed(variable) || isChangedByClosure(variable);
  const declared = packageOf(code).find("values", code.text);
  return declared !== undefined && !declared.parent?.is("const_spec");
}

/** Whether the expression reads memory outside the arguments of any call of its own. */
export function hasUnorderedRead(code: Code): boolean {
  if (mayChangeMemory(code) || code.is("Function")) return false;
  return readsMemory(code) || code.parts.some(hasUnorderedRead);
}

/** The code whose reads and calls have no order among them: a statement, a call's arguments, or an operand of `&&`. */
function unorderedAround(code: Code): Code {
  const { parent } = code;
  if (!parent || isLogical(parent) || parent.is("Block", "If", "Loop", "Switch") || parent.type.endsWith("_case"))
    return code;
  return mayChangeMemory(parent) ? parent : unorderedAround(parent);
}

/** Whether the expression could have another value if it were evaluated at its turn, as a call is. */
export function dependsOnLaterCall(code: Code): boolean {
  const later = runningIn(unorderedAround(code)).filter(({ start }) => start >= code.end);
  return hasUnorderedRead(code) && later.some(mayChangeMemory);
}
