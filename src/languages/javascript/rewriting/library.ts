// What the rewriting engine needs to know about JavaScript's standard library.
import { replaceStatements } from "../../../rewriting/bugs/mutation.js";
import type { Library, Types } from "../../../rewriting/dialect.js";
import type { Code } from "../../../rewriting/tree/code.js";
import {
  argumentsOf,
  calledName,
  calledPath,
  calleeOf,
  isPath,
  operatorOf,
  receiverOf,
  signOf,
} from "../../../rewriting/tree/expressions.js";
import { statementMadeOf } from "../../../rewriting/tree/statements.js";
import type { Writer } from "../../../rewriting/writer.js";

const OTHER_END = new Map([
  ["push", "unshift"],
  ["unshift", "push"],
]);

function isImmutable(expression: Code): boolean {
  const isTypeTest = signOf(expression) === "typeof" || calledPath(expression) === "Array.isArray";
  const [subject, ...others] = expression.is("Call") ? argumentsOf(expression) : expression.parts;
  return isTypeTest && subject?.is("Name") === true && others.length === 0;
}

function failsOnNull(value: Code): boolean {
  const { parent } = value;
  if (!parent) return false;
  if (value.fills("right")) return operatorOf(parent) === "in" || (parent.is("ForEach") && parent.hasToken("of"));
  return parent.is("Arguments") && /^Object\.(keys|values|entries)$/.test(calledPath(parent.parent));
}

function addingAtOtherEnd(call: Code): string | undefined {
  const name = calleeOf(call)?.field("property");
  const other = OTHER_END.get(name?.text ?? "");
  return name && other ? call.edited(name.replacedBy(other)) : undefined;
}

/** An expression that writes `blank` where the removal takes an element away. */
function writingInstead(removal: Code, blank: string): string | undefined {
  if (signOf(removal) === "delete")
    return removal.parts[0]?.is("Subscript") ? `${removal.parts[0].text} = ${blank}` : undefined;
  const receiver = receiverOf(removal);
  if (!receiver || !isPath(receiver)) return undefined;
  const collection = receiver.text;
  const values = argumentsOf(removal).map(({ text }) => text);
  switch (calledName(removal)) {
    case "splice":
      return values.length === 2 && values[1] === "1" ? `${collection}[${values[0]}] = ${blank}` : undefined;
    case "delete":
      return values.length === 1 ? `${collection}.set(${values[0]}, ${blank})` : undefined;
    case "shift":
      return `${collection}[0] = ${blank}`;
    case "pop":
      return `${collection}[${collection}.length - 1] = ${blank}`;
    default:
      return undefined;
  }
}

export function libraryFor(write: Writer, types: Types): Library {
  return {
    verbs: { constructor: "init" },
    awaitsReturnedValue: true,
    isBasic: (call) => /^(next|set|[A-Z]\w*|isArray|call|apply)$/.test(calledName(call)),
    isHarmless: (call) => /^(Array\.isArray|Math\.\w+|\w+\.(charAt|charCodeAt))$/.test(calledPath(call)),
    isImmutable,
    failsOnNull,
    isTestedForNull: () => true,
    storedBy: (call) => (/^(push|unshift|add|set)$/.test(calledName(call)) ? argumentsOf(call).at(-1) : undefined),
    addingAtOtherEnd,
    blanking(removal) {
      const statement = statementMadeOf(removal);
      const writing = statement && writingInstead(removal, `undefined${types.nonNullMark}`);
      return statement && writing ? replaceStatements([statement], write.statement(writing)) : undefined;
    },
    orderGivenTo(call) {
      const values = /^(sort|toSorted)$/.test(calledName(call)) ? argumentsOf(call) : [];
      return values.length === 1 ? values[0] : undefined;
    },
  };
}
