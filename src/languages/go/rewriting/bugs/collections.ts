// The forms of shared bug types that come from Go's slices and maps.

import { declaredAt, variableAt } from "../../../../rewriting/analysis/variables.js";
import { dropStatement, type Mutation, mutation, replaceExpression } from "../../../../rewriting/bugs/mutation.js";
import { nullTest } from "../../../../rewriting/bugs/nulls/tests.js";
import type { Dialect } from "../../../../rewriting/dialect.js";
import { covers, deleting } from "../../../../rewriting/text/splices.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import { isDescribed } from "../../../../rewriting/tree/comments.js";
import {
  argumentsOf,
  calledName,
  changedBy,
  conditionOf,
  isConstant,
  isSelf,
  ownerOf,
  plainAssignment,
  receiverOf,
} from "../../../../rewriting/tree/expressions.js";
import {
  effectOf,
  hasAlternative,
  loopOf,
  statementMadeOf,
  statementsAfter,
  statementsBefore,
  thenOf,
} from "../../../../rewriting/tree/statements.js";
import { asAppending } from "../library.js";
import { scoping } from "../scoping.js";
import { builtInCalled, shapeOfValue, standardPackageAt, typeOf } from "../types/inference.js";
import { canBeNil, elementType, shapeOf } from "../types/shapes.js";
import { writable } from "../types/types.js";

/** `if table == nil { table = make(...) }` is dropped, though a nil map takes no entry. */
export function unmadeMaps({ root }: Dialect): Mutation[] {
  return root.all("If").flatMap((guard) => {
    const test = nullTest(conditionOf(guard) ?? guard);
    const [only, ...others] = thenOf(guard);
    if (!test?.isExact || !test.isMissing || others.length > 0 || hasAlternative(guard) || guard.field("initializer"))
      return [];
    const table = test.subject;
    // A variable's default is a form of the engine's.
    if (!table.is("Member", "Subscript") || plainAssignment(effectOf(only))?.target.text !== table.text) return [];
    const isFilled = (code: Code): boolean => ownerOf(changedBy(code))?.text === table.text;
    const isFilledLater = statementsAfter(guard).some((statement) =>
      statement.all("Assignment", "Update").some(isFilled),
    );
    return isFilledLater ? mutation("unmade", guard, dropStatement(guard)) : [];
  });
}

/** `make([]*T, 0, n)` becomes `make([]*T, n)`, so what is appended comes after `n` nils. */
export function lengthsForCapacities({ root }: Dialect): Mutation[] {
  return root.all("Call").flatMap((call) => {
    const [type, length, capacity] = builtInCalled(call) === "make" ? argumentsOf(call) : [];
    if (!type || length?.text !== "0" || !capacity || isDescribed(call)) return [];
    const element = elementType(type.text, call);
    if (!canBeNil(element, call) || shapeOf(element, call)?.is("slice_type", "map_type")) return [];
    return mutation("spare-slot", call, replaceExpression(call, call.edited(deleting(length.start, capacity.start))));
  });
}

/** A loop puts each element before the others, so that they end up in reverse. */
export function prependings({ root }: Dialect): Mutation[] {
  return root.all("Assignment").flatMap((effect) => {
    const appending = asAppending(effect);
    const loop = loopOf(effect);
    if (!appending || !loop || isConstant(appending.value) || isDescribed(effect)) return [];
    const { call, items, value } = appending;
    const variable = variableAt(scoping, items);
    const type = writable(typeOf(items), call);
    if (!type || !shapeOfValue(items)?.is("slice_type") || call.text.includes("\n")) return [];
    if (variable && covers(loop, declaredAt(variable))) return [];
    return mutation("other-end", call, replaceExpression(call, `append(${type}{${value.text}}, ${items.text}...)`));
  });
}

/** The slice or the map that a call copies. */
function copiedBy(call: Code): Code | undefined {
  const [first, second, ...others] = argumentsOf(call);
  const receiver = receiverOf(call);
  if (calledName(call) === "clone" && /^(slices|maps|bytes)$/.test(standardPackageAt(receiver) ?? "")) return first;
  if (!first && /^(clone|copy|deepCopy)$/.test(calledName(call))) {
    const isShared = shapeOfValue(receiver)?.is("pointer_type", "slice_type", "map_type");
    return isShared && typeOf(receiver) === typeOf(call) && !isSelf(receiver) ? receiver : undefined;
  }
  if (builtInCalled(call) !== "append" || !first || !second?.is("Spread") || others.length > 0) return undefined;
  const original = second.parts[0];
  const startsEmpty = /\(nil\)$|\{\}$|\[:0:0\]$/.test(first.text);
  return startsEmpty && shapeOfValue(original)?.is("slice_type") ? original : undefined;
}

function lostCopy(call: Code): Mutation[] {
  const original = copiedBy(call);
  if (!original || statementMadeOf(call) || isDescribed(call)) return [];
  return [mutation("alias", call, replaceExpression(call, original.text))];
}

/** `out := make([]T, len(in))` and `copy(out, in)` become `out := in`. */
function lostMakeAndCopy(call: Code): Mutation[] {
  const statement = statementMadeOf(call);
  const [target, original] = builtInCalled(call) === "copy" ? argumentsOf(call) : [];
  const making = statement && statementsBefore(statement).at(-1);
  const made = plainAssignment(effectOf(making));
  if (!statement || !original || !making || !made || made.target.text !== target?.text) return [];
  const [type, length] = builtInCalled(made.value) === "make" ? argumentsOf(made.value) : [];
  if (!type || type.text !== typeOf(original) || length?.text !== `len(${original.text})` || isDescribed(making))
    return [];
  return [
    {
      form: "uncopied",
      at: call,
      variants: [[replaceExpression(made.value, original.text), dropStatement(statement)]],
    },
  ];
}

/** `items[:n:n]` becomes `items[:n]`, so that an `append` writes over what follows. */
function lostCapacity(slice: Code): Mutation[] {
  const [end, capacity] = [slice.field("end"), slice.field("capacity")];
  if (!end || !capacity || isDescribed(slice)) return [];
  return [mutation("capacity", slice, replaceExpression(slice, slice.edited(deleting(end.end, capacity.end))))];
}

export function sharedMemory({ root }: Dialect): Mutation[] {
  const calls = root.all("Call");
  return [
    ...calls.flatMap(lostCopy),
    ...calls.flatMap(lostMakeAndCopy),
    ...root.all("slice_expression").flatMap(lostCapacity),
  ];
}
