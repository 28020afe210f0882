import { variableAt } from "../../../rewriting/analysis/variables.js";
import type { Library, SlotWrite } from "../../../rewriting/dialect.js";
import { isPredicate } from "../../../rewriting/naming/predicates.js";
import type { Code } from "../../../rewriting/tree/code.js";
import {
  argumentsOf,
  calledName,
  calledPath,
  calleeOf,
  isLiteral,
  lastName,
  ownerOf,
  receiverOf,
} from "../../../rewriting/tree/expressions.js";
import { blanking } from "./blanking.js";
import { containerOf } from "./containers.js";
import { scoping } from "./scoping.js";
import { isBoxed, isPrimitive, jdkCallType, typeOf } from "./types.js";

/** Whether every evaluation within one call gives the same value, or fails in the same way, and does nothing else. */
function isSteady(code: Code): boolean {
  if (code.is("Name")) return variableAt(scoping, code) !== undefined;
  if (code.is("Member")) return lastName(code) === "length" && typeOf(code) === "int" && isSteadyArray(ownerOf(code));
  if (code.is("Call")) {
    const receiver = receiverOf(code);
    const isSteadyValue = (part: Code): boolean =>
      isSteady(part) && (isPrimitive(typeOf(part)) || typeOf(part) === "String");
    if (!receiver || typeOf(receiver) !== "String" || !isPrimitive(jdkCallType(code))) return false;
    return [receiver, ...argumentsOf(code)].every(isSteadyValue);
  }
  const isOperation = code.is("binary_expression", "Unary", "Parenthesized") && isPrimitive(typeOf(code));
  return isLiteral(code) || (isOperation && code.parts.every((part) => isSteady(part) && !isBoxed(typeOf(part))));
}

const isSteadyArray = (array: Code | undefined): boolean =>
  array?.is("Name") === true && isSteady(array) && typeOf(array)?.endsWith("[]") === true;

function addingAtOtherEnd(call: Code): string | undefined {
  const receiver = receiverOf(call);
  const name = calleeOf(call);
  const [value] = argumentsOf(call);
  if (!receiver || !name || !value || !/^(add|addLast)$/.test(name.text)) return undefined;
  const isDeque = name.text === "addLast" || /^(?:Array)?Deque\b/.test(typeOf(receiver) ?? "");
  if (isDeque) return call.edited(name.replacedBy("addFirst"));
  return containerOf(receiver)?.kind === "list" ? call.edited(value.replacedBy(`0, ${value.text}`)) : undefined;
}

function slotWrite(call: Code): SlotWrite | undefined {
  const container = calledName(call) === "set" ? receiverOf(call) : undefined;
  const [index, value] = argumentsOf(call);
  return container && index && value && containerOf(container)?.kind === "list"
    ? { container, index, value }
    : undefined;
}

function storedBy(call: Code): Code | undefined {
  const stores = /^(add|addFirst|addLast|push|set|put)$/.test(calledName(call));
  return stores && containerOf(receiverOf(call)) ? argumentsOf(call).at(-1) : undefined;
}

export const library: Library = {
  verbs: { equals: "compare", hashCode: "hash", toString: "format" },
  isBasic: (call) => jdkCallType(call) !== undefined || calledName(call) === "getClass",
  isHarmless: (call) =>
    /^Math\./.test(calledPath(call)) || (call.is("Call") && isPrimitive(jdkCallType(call)) && call.name !== "equals"),
  isImmutable: (expression) =>
    expression.is("Member", "Call", "Binary") && !isPredicate(expression) && isSteady(expression),
  failsOnNull: (value) => value.parent?.is("ForEach") === true && value.fills("right"),
  isTestedForNull: () => false,
  slotWrite,
  storedBy,
  addingAtOtherEnd,
  blanking,
};
