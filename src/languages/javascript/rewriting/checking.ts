import { initialValue, type Variable, variableAt } from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import type { Types } from "../../../rewriting/dialect.js";
import { covers } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import {
  assignment,
  calledName,
  changedBy,
  indexOf,
  isComparison,
  isSelf,
  ownerOf,
} from "../../../rewriting/tree/expressions.js";
import { parametersOf } from "../../../rewriting/tree/functions.js";
import { narrowingsNear, usesAfter, variableOfPath } from "./narrowing.js";
import { scoping } from "./scoping.js";
import { hasStringLiteralType, isPrimitive } from "./types.js";

// Decides whether TypeScript's checker will accept a cut as a function of its own.

/** What each parameter of the type `any` costs, on the scale of `merit`. */
const COST_OF_ANY = { whereFileHasSome: 0.6, otherwise: 1.5 };

/** Whether the cut relies on a type that the code around it narrows, or the other way round. */
function sharesNarrowing(types: Types, fn: Code, cut: Cut): boolean {
  const mayStop = cut.nodes.some((node) => node.has("Throw") || /\bassert/.test(node.text));
  return narrowingsNear(fn).some((narrowing) => {
    const { at, subject } = narrowing;
    if (isPrimitive(types.ofValue(subject))) return false;
    const uses = usesAfter(narrowing, fn);
    if (!covers(cut, at)) {
      // An input that has been narrowed is passed as `any`, and so needs nothing.
      const isInput = cut.inputs.some((variable) => variable === variableOfPath(subject));
      return !isInput && uses.some((use) => covers(cut, use));
    }
    const holdsAfterCut = cut.form === "value" || mayStop || changedBy(at.parent) === at;
    return cut.form !== "return" && holdsAfterCut && uses.some((use) => use.start >= cut.end);
  });
}

/** Whether the code's types depend on the function that it stands in. */
function dependsOnFunction(fn: Code, nodes: Code[]): boolean {
  const hasLocalTypes = /\b(interface|enum) \w+ \{|\btype \w+(<.*>)? =|@ts-/.test(fn.text);
  const checksExhaustiveness = (code: Code): boolean => /never|unreachable|exhaustive/i.test(calledName(code));
  // Only a constructor may set a field that is read-only.
  const setsField = fn.name === "constructor" && nodes.some((code) => isSelf(ownerOf(assignment(code)?.target)));
  if (hasLocalTypes || setsField) return true;
  return nodes.some((code) => code.is("this_type", "type_query") || checksExhaustiveness(code));
}

/** Whether a value gets a narrower type from the place where it stands, as a literal object does. */
function takesTypeFromPlace(code: Code): boolean {
  if (code.is("Table", "List", "string", "Function")) return true;
  return !code.is("Call", "New") && !isComparison(code) && code.parts.some(takesTypeFromPlace);
}

/** Whether the new function would need a declared result, and we have none for it. */
function lacksResultType(types: Types, fn: Code, cut: Cut, nodes: Code[]): boolean {
  if (types.ofResult(cut)) return false;
  if (cut.form === "return" && fn.field("return_type")) return true;
  const results = cut.form === "value" ? cut.nodes : nodes.filter((code) => code.is("Return"));
  const startsEmptyList = cut.form === "assign" && nodes.some((code) => code.is("List") && code.parts.length === 0);
  const returnsStringLiteral = cut.outputs.some((variable) => hasStringLiteralType(initialValue(variable) ?? fn));
  return results.some(takesTypeFromPlace) || startsEmptyList || returnsStringLiteral;
}

/**
 * Whether the checker may refuse this code once the `untyped` variables are `any`. A value of that type gives a
 * callback's parameters no type, cannot be spread, and cannot index an ordinary object.
 */
function breaksUnderAny(code: Code, untyped: Variable[]): boolean {
  const mentionsUntyped = (part: Code | undefined): boolean =>
    part?.all("Name").some((name) => untyped.some((variable) => variable === variableAt(scoping, name))) ?? false;
  const isUntypedCallback = code.is("Function") && parametersOf(code).some((parameter) => !parameter.field("type"));
  return isUntypedCallback || code.is("Spread") || (mentionsUntyped(indexOf(code)) && !mentionsUntyped(ownerOf(code)));
}

/** How much worse the cut's function looks for its types. Undefined if the checker might refuse it. */
export function typeCost(types: Types, fn: Code, cut: Cut): number | undefined {
  const nodes = cut.nodes.flatMap((node) => node.all());
  if (dependsOnFunction(fn, nodes) || sharesNarrowing(types, fn, cut)) return undefined;
  if (lacksResultType(types, fn, cut, nodes)) return undefined;

  const untyped = cut.inputs.filter((variable) => types.ofVariable(variable, cut) === undefined);
  if (untyped.length === 0) return 0;
  const returnsAny = !types.ofResult(cut) && (cut.form === "value" || cut.form === "assign");
  const later = returnsAny ? fn.all().filter(({ start }) => start >= cut.end) : [];
  if ([...nodes, ...later].some((code) => breaksUnderAny(code, untyped))) return undefined;
  const fileHasAny = /: any\b/.test(fn.source);
  const costOfEach = fileHasAny ? COST_OF_ANY.whereFileHasSome : COST_OF_ANY.otherwise;
  return untyped.length * costOfEach;
}
