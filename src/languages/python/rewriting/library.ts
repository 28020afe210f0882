import { variableAt, writesOf } from "../../../rewriting/analysis/variables.js";
import { type Change, replaceStatements } from "../../../rewriting/bugs/mutation.js";
import type { CountingLoop, Library } from "../../../rewriting/dialect.js";
import type { Code } from "../../../rewriting/tree/code.js";
import {
  argumentsOf,
  binary,
  calledName,
  calledPath,
  calleeOf,
  indexOf,
  isNull,
  isPath,
  receiverOf,
} from "../../../rewriting/tree/expressions.js";
import { statementMadeOf } from "../../../rewriting/tree/statements.js";
import { scoping } from "./scoping.js";

const BASIC_FUNCTIONS =
  /^(len|isinstance|type|range|iter|next|list|tuple|set|dict|str|int|bool|enumerate|zip|[A-Z]\w*)$/;
const ITERATING_FUNCTIONS = /^(len|iter|list|tuple|sorted|range|zip|map|enumerate)$/;
const RANKING_FUNCTIONS = /^(sort|sorted|min|max|nsmallest|nlargest|merge|groupby)$/;

function failsOnNull(value: Code): boolean {
  const { parent } = value;
  if (!parent) return false;
  if (parent.is("Spread", "binary_operator") || (parent.is("ForEach") && value.fills("right"))) return true;
  const comparison = binary(parent);
  if (comparison)
    return /^[<>]/.test(comparison.operator) || (/in$/.test(comparison.operator) && comparison.right === value);
  return parent.is("Arguments") && ITERATING_FUNCTIONS.test(calledPath(parent.parent));
}

/** A test of truth is mostly for emptiness, unless the variable is known to be None at times. */
function isTestedForNull(value: Code): boolean {
  const variable = variableAt(scoping, value);
  // The value comes last in an assignment, and so does a parameter's default.
  const sources = variable ? writesOf(variable).map(({ code }) => code.parent?.parts.at(-1)) : [];
  return sources.some((source) => isNull(source) || /^(get|match|search|fullmatch|getattr)$/.test(calledName(source)));
}

/** `for i in range(n)`, or `for i, item in enumerate(items)`. */
function countingLoop(loop: Code): CountingLoop | undefined {
  const target = loop.field("left");
  const items = loop.field("right");
  const [first, second] = argumentsOf(items);
  if (!target || !first) return undefined;
  if (calledName(items) === "range") return { counter: target.text, count: second ? undefined : first.text };
  const counter = target.parts[0]?.text;
  if (calledName(items) !== "enumerate" || !counter) return undefined;
  return { counter, count: isPath(first) && !second ? `len(${first.text})` : undefined };
}

function addingAtOtherEnd(call: Code): string | undefined {
  const name = calleeOf(call)?.field("property");
  const [value] = argumentsOf(call);
  if (!name || !value || value.fills("arguments")) return undefined;
  if (name.text === "appendleft") return call.edited(name.replacedBy("append"));
  if (name.text !== "append") return undefined;
  return call.edited(name.replacedBy("insert"), value.replacedBy(`0, ${value.text}`));
}

/** The slot that a statement empties, such as `items[-1]` for `items.pop()`. */
function removedSlot(removal: Code): string | undefined {
  if (removal.is("Delete")) {
    const [slot] = removal.parts;
    return slot?.is("Subscript") && !indexOf(slot)?.is("Slice") ? slot.text : undefined;
  }
  const collection = receiverOf(removal);
  if (!collection || !isPath(collection)) return undefined;
  if (calledName(removal) === "popleft") return `${collection.text}[0]`;
  return calledName(removal) === "pop" ? `${collection.text}[${argumentsOf(removal)[0]?.text ?? -1}]` : undefined;
}

function blanking(removal: Code): Change | undefined {
  const statement = removal.is("Delete") ? removal : statementMadeOf(removal);
  const slot = removedSlot(removal);
  return statement && slot ? replaceStatements([statement], `${slot} = None`) : undefined;
}

export const library: Library = {
  verbs: {
    __eq__: "compare",
    __hash__: "hash",
    __init__: "init",
    __repr__: "format",
    __str__: "format",
    __setitem__: "store",
    __delitem__: "remove",
    __getitem__: "lookup",
    __contains__: "search",
  },
  missingKeyFails: true,
  operatorsWorkInPlace: true,
  strictEqualityIsIdentity: true,
  isBasic: (call) => BASIC_FUNCTIONS.test(calledName(call)),
  isHarmless: (call) => /^(len|abs|round|isinstance|type|range)$/.test(calledPath(call)),
  isImmutable(expression) {
    const [subject, ...others] = calledPath(expression) === "type" ? argumentsOf(expression) : [];
    return subject?.is("Name") === true && others.length === 0;
  },
  failsOnNull,
  isTestedForNull,
  countingLoop,
  storedBy: (call) =>
    /^(append|appendleft|add|insert)$/.test(calledName(call)) ? argumentsOf(call).at(-1) : undefined,
  addingAtOtherEnd,
  blanking,
  orderGivenTo(call) {
    const values = RANKING_FUNCTIONS.test(calledName(call)) ? argumentsOf(call) : [];
    return values.find((value) => value.is("KeywordArgument") && value.name === "key");
  },
};
