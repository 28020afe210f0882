import type { Variable } from "../../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../../rewriting/cut.js";
import type { Types } from "../../../../rewriting/dialect.js";
import type { Span } from "../../../../rewriting/text/splices.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import { isTested, plainAssignment } from "../../../../rewriting/tree/expressions.js";
import { functionOf } from "../../../../rewriting/tree/functions.js";
import { itemsOf } from "../grammar.js";
import { packageOf } from "../package.js";
import { isDeclaredInMarker, isLocalConstant } from "../scoping.js";
import { isUntyped, resultsOf, typeOf, typeOfVariable } from "./inference.js";
import { resultTypesOf, syntaxOf } from "./shapes.js";

/** The type, if new code in this file can name it. One from another file may need an import that this one lacks. */
export function writable(type: string | undefined, place: Code): string | undefined {
  if (type === undefined || isUntyped(type) || type.includes("\n")) return undefined;
  const packages = syntaxOf(type)?.all("package_identifier");
  return packages?.every(({ text }) => packageOf(place).importPath(text)) ? type : undefined;
}

/** Types as the results of a function: nothing, one type, or several in parentheses. */
function resultList(types: (string | undefined)[] | undefined, place: Code): string | undefined {
  if (!types?.every((type) => writable(type, place))) return undefined;
  return types.length > 1 ? `(${types.join(", ")})` : types.join("");
}

/** The types that an expression's place converts it to, just as a `return` would. */
function expectedTypes(code: Code): (string | undefined)[] | undefined {
  const { parent } = code;
  if (!parent) return undefined;
  if (parent.is("Parenthesized")) return expectedTypes(parent);
  if (isTested(code)) return ["bool"];
  if (parent.is("Return")) return resultTypesOf(functionOf(code) ?? code);
  const assigned = plainAssignment(parent);
  return assigned?.value === code && parent.is("Assignment") ? itemsOf(assigned.target).map(typeOf) : undefined;
}

function ofValueCut(code: Code): string | undefined {
  const type = typeOf(code);
  if (isUntyped(type)) return undefined;
  const own = type ? [type] : resultsOf(code);
  // A call without results is no value.
  return resultList(own ?? expectedTypes(code), code) || undefined;
}

function ofVariable(variable: Variable, place: Span): string | undefined {
  if (isLocalConstant(variable) || isDeclaredInMarker(variable)) return undefined;
  return writable(typeOfVariable(variable, place), variable.scope);
}

/** It is "" for a function without results. */
function ofResult(cut: Cut): string | undefined {
  const [first] = cut.nodes;
  switch (cut.form) {
    case "value":
      return ofValueCut(first);
    case "call":
      return "";
    case "return":
      return resultList(resultTypesOf(functionOf(first) ?? first), first);
    case "assign":
      return resultList(
        cut.outputs.map((output) => ofVariable(output, cut)),
        first,
      );
  }
}

export const GO_TYPES: Types = {
  isChecked: true,
  localsNeedTypes: false,
  nonNullMark: "",
  isDynamic: () => false,
  ofValue: typeOf,
  ofVariable,
  ofResult,
  narrows: () => false,
  isNarrowed: ({ scope }) => scope.is("type_switch_statement"),
  canBeVariable: (expression) => writable(typeOf(expression), expression) !== undefined,
  canBeArm: () => false,
};
