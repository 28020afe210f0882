// Go copies a struct or an array when it is passed or assigned. This tells where a copy would not do for the original.

import type { Use, Variable } from "../../../rewriting/analysis/variables.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { isCallee, lastName, signOf, userOf } from "../../../rewriting/tree/expressions.js";
import { asMarker } from "../../../rewriting/twins/markers.js";
import { binderOf } from "./scoping.js";
import { shapeOfValue, typeOf } from "./types/inference.js";
import { memberOf } from "./types/members.js";

/** A value is `changed` if a part of it is assigned, and `addressed` if a pointer to it or into it is made. */
type Access = "read" | "changed" | "addressed";

const isTarget = (code: Code): boolean => binderOf(code) !== undefined || (userOf(code)?.is("Update") ?? false);

/** What is done to a value through the expression that picks a part of it. */
const accessThrough = (part: Code): Access => (isTarget(part) ? "changed" : accessOf(part));

function accessByMember(owner: Code, selector: Code): Access {
  if (shapeOfValue(owner)?.is("pointer_type", "interface_type")) return "read";
  const member = memberOf(typeOf(owner), lastName(selector), owner);
  if (member?.kind === "method") return member.takesAddress ? "addressed" : "read";
  return !member && isCallee(selector) ? "addressed" : accessThrough(selector);
}

/** What the code around an expression does to its value, apart from assigning the whole of it. */
function accessOf(code: Code): Access {
  const { parent } = code;
  if (!parent) return "read";
  const marked = parent.is("Arguments") && parent.parent ? asMarker(parent.parent)?.code : undefined;
  if (marked) return accessOf(marked);
  if (parent.is("Parenthesized")) return accessOf(parent);
  if (signOf(parent) === "&") return "addressed";
  if (!code.fills("operand")) return "read";
  if (parent.is("Member")) return accessByMember(code, parent);
  if (!parent.is("Subscript", "slice_expression")) return "read";
  const mayBeArray = shapeOfValue(code)?.is("array_type") ?? true;
  if (!mayBeArray) return "read";
  return parent.is("Subscript") ? accessThrough(parent) : "addressed";
}

/** Whether a copy of the expression's value would do in its place. */
export const isOnlyRead = (code: Code): boolean => !isTarget(code) && accessOf(code) === "read";

/** Whether some pointer may lead to the variable, so that any code may read or change it. */
export const isAddressed = ({ uses }: Variable): boolean => uses.some(({ code }) => accessOf(code) === "addressed");

export const isChangedInPlace = (uses: Use[]): boolean => uses.some(({ code }) => accessOf(code) !== "read");
