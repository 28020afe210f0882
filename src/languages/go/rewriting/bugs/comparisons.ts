// Go's forms of the shared bug types about presence, equality and order.

import { variableAt } from "../../../../rewriting/analysis/variables.js";
import { isShort } from "../../../../rewriting/bugs/editing/statements.js";
import { type Mutation, mutation, replaceExpression, replaceStatements } from "../../../../rewriting/bugs/mutation.js";
import { nullTest } from "../../../../rewriting/bugs/nulls/tests.js";
import type { Dialect } from "../../../../rewriting/dialect.js";
import { extentOf, lifted } from "../../../../rewriting/text/moving.js";
import { spanOver } from "../../../../rewriting/text/splices.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import { isDescribed } from "../../../../rewriting/tree/comments.js";
import {
  argumentsOf,
  calledName,
  calledPath,
  conditionOf,
  isComparison,
  negated,
  plainAssignment,
  receiverOf,
} from "../../../../rewriting/tree/expressions.js";
import { itemsOf } from "../grammar.js";
import { scoping } from "../scoping.js";
import { shapeOfValue, standardPackageAt, typeOf } from "../types/inference.js";
import { basicTypeOf, canBeNil, elementType } from "../types/shapes.js";

/** `items == nil` becomes `len(items) == 0`, which also holds for an empty slice or map. */
function emptyForNil(comparison: Code): Mutation[] {
  const test = nullTest(comparison);
  if (!test?.isExact || !shapeOfValue(test.subject)?.is("slice_type", "map_type") || isDescribed(comparison)) return [];
  const buggy = `len(${test.subject.text}) ${test.isMissing ? "==" : ">"} 0`;
  return [mutation("emptiness", comparison, replaceExpression(comparison, buggy))];
}

function zeroValueOf(type: string | undefined, place: Code): string | undefined {
  const basic = basicTypeOf(type, place);
  if (basic === "string") return '""';
  if (basic !== "" && basic !== "bool") return "0";
  return canBeNil(type, place) ? "nil" : undefined;
}

/** `if value, ok := table[key]; ok` becomes `if value := table[key]; value != 0`. */
function zeroForAbsent(choice: Code): Mutation[] {
  const lookup = plainAssignment(choice.field("initializer"));
  const condition = conditionOf(choice);
  const [value, flag] = itemsOf(lookup?.target);
  const extent = extentOf(choice);
  if (!lookup?.value.is("Subscript") || !condition || !value || !flag || !extent || !isShort(choice)) return [];
  const zero = zeroValueOf(typeOf(lookup.value), choice);
  const isOnlyTested =
    (negated(condition) ?? condition).text === flag.text && variableAt(scoping, flag)?.uses.length === 2;
  if (!zero || !isOnlyTested || !scoping.roleOf(flag)?.declares || isDescribed(condition)) return [];
  const test = `${negated(condition) ? "==" : "!="} ${zero}`;
  const { text } = lookup.value;
  const header = value.text === "_" ? `${text} ${test}` : `${value.text} := ${text}; ${value.text} ${test}`;
  const buggy = lifted(choice.source, extent, [{ ...spanOver(value, condition), text: header }]);
  return [mutation("membership", choice, replaceStatements([choice], buggy))];
}

export function zeroForMissing({ root }: Dialect): Mutation[] {
  return [...root.all("Binary").flatMap(emptyForNil), ...root.all("If").flatMap(zeroForAbsent)];
}

/** The two values that a call compares, where `==` would compile too and be stricter. */
function comparedLoosely(call: Code): Code[] {
  const receiver = receiverOf(call);
  const path = standardPackageAt(receiver) ? calledPath(call) : "";
  if (path === "errors.Is" || path === "strings.EqualFold") return argumentsOf(call);
  if (!receiver || calledName(call) !== "equal") return [];
  const sides = [receiver, ...argumentsOf(call)];
  const isComparable = typeOf(receiver) === "time.Time" || shapeOfValue(receiver)?.is("pointer_type");
  return isComparable && sides.every((side) => typeOf(side) === typeOf(receiver)) ? sides : [];
}

/** `errors.Is(err, target)` becomes `err == target`, and so on. */
export function plainEqualities({ root }: Dialect): Mutation[] {
  return root.all("Call").flatMap((call) => {
    const [left, right, ...others] = comparedLoosely(call);
    const whole = call.parent && negated(call.parent) ? call.parent : call;
    if (!left || !right || others.length > 0 || isComparison(whole.parent) || isDescribed(call)) return [];
    // A composite literal cannot stand bare in the condition of an `if`.
    if (call.has("New")) return [];
    return mutation(
      "stricter",
      call,
      replaceExpression(whole, `${left.text} ${whole === call ? "==" : "!="} ${right.text}`),
    );
  });
}

const SORTING_FUNCTIONS = new Map([
  ["[]string", "sort.Strings"],
  ["[]int", "sort.Ints"],
  ["[]float64", "sort.Float64s"],
]);

/** The function that sorts or ranks these items in their own order, in the place of the one that is called. */
function plainOrdering(call: Code, items: Code): string | undefined {
  const path = standardPackageAt(receiverOf(call)) ? calledPath(call) : "";
  if (/^sort\.Slice(Stable)?$/.test(path)) return SORTING_FUNCTIONS.get(typeOf(items) ?? "");
  const isOrdered = /^(string|byte|rune|u?int|float)/.test(basicTypeOf(elementType(typeOf(items), call), call));
  return isOrdered ? /^(slices\.(?:Sort|Min|Max))(?:Stable)?Func$/.exec(path)?.[1] : undefined;
}

/** `sort.Slice(names, less)` becomes `sort.Strings(names)`. */
export function defaultOrders({ root }: Dialect): Mutation[] {
  return root.all("Call").flatMap((call) => {
    const [items] = argumentsOf(call);
    const plain = items && plainOrdering(call, items);
    if (!items || !plain || isDescribed(call)) return [];
    return mutation("order", call, replaceExpression(call, `${plain}(${items.text})`));
  });
}
