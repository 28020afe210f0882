import { variableAt } from "../../../rewriting/analysis/variables.js";
import { type Change, replaceStatements } from "../../../rewriting/bugs/mutation.js";
import type { CountingLoop, Library } from "../../../rewriting/dialect.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { argumentsOf, calleeOf, isPath, plainAssignment, signOf } from "../../../rewriting/tree/expressions.js";
import { statementMadeOf } from "../../../rewriting/tree/statements.js";
import { hasUnorderedRead, isHarmless } from "./evaluation.js";
import { itemsOf } from "./grammar.js";
import { packageOf } from "./package.js";
import { scoping } from "./scoping.js";
import { builtInCalled, convertedTo, shapeOfValue, typeOf } from "./types/inference.js";
import { canBeNil, elementType } from "./types/shapes.js";

/** `for i := range items`, or `for i := range n`. */
function countingLoop(loop: Code): CountingLoop | undefined {
  const [counter] = loop.is("ForEach") ? itemsOf(loop.field("left")) : [];
  const source = loop.field("right");
  const shape = shapeOfValue(source);
  if (!counter || counter.text === "_" || !source || !shape) return undefined;
  if (shape.text === "int") return { counter: counter.text, count: source.text };
  if (!shape.is("slice_type", "array_type")) return undefined;
  return { counter: counter.text, count: isPath(source) ? `len(${source.text})` : undefined };
}

/** `items = append(items, value)`. */
export interface Appending {
  call: Code;
  items: Code;
  value: Code;
}

export function asAppending(effect: Code | undefined): Appending | undefined {
  const assigned = plainAssignment(effect);
  if (!assigned || builtInCalled(assigned.value) !== "append") return undefined;
  const [items, value, ...others] = argumentsOf(assigned.value);
  const addsOne = value !== undefined && !value.is("Spread") && others.length === 0;
  return addsOne && items?.text === assigned.target.text ? { call: assigned.value, items, value } : undefined;
}

/** `delete(table, key)` becomes `table[key] = nil`. */
function blanking(removal: Code): Change | undefined {
  const statement = statementMadeOf(removal);
  const [table, key] = builtInCalled(removal) === "delete" ? argumentsOf(removal) : [];
  if (!statement || !table || !key || !canBeNil(elementType(typeOf(table), removal), removal)) return undefined;
  return replaceStatements([statement], `${table.text}[${key.text}] = nil`);
}

function addingAtOtherEnd(call: Code): string | undefined {
  const name = calleeOf(call)?.field("property");
  const usesList = packageOf(call).importPath("list") === "container/list";
  return usesList && name?.text === "PushBack" ? call.edited(name.replacedBy("PushFront")) : undefined;
}

/** The length of a string or a slice changes only when its variable is assigned. */
function isFixedLength(expression: Code): boolean {
  const [subject] = builtInCalled(expression) === "len" ? argumentsOf(expression) : [];
  if (!subject || hasUnorderedRead(subject) || !variableAt(scoping, subject)) return false;
  return shapeOfValue(subject)?.is("slice_type", "type_identifier") ?? false;
}

export const library: Library = {
  verbs: { String: "format", Error: "format", Equal: "compare", ServeHTTP: "handle" },
  isBasic: (call) => builtInCalled(call) !== "" || convertedTo(call) !== undefined,
  isHarmless,
  isImmutable: isFixedLength,
  failsOnNull: ({ parent }) => parent !== undefined && signOf(parent) === "*",
  isTestedForNull: () => false,
  countingLoop,
  storedBy: (effect) => asAppending(effect)?.value,
  addingAtOtherEnd,
  blanking,
};
