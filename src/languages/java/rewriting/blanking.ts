import { type Change, replaceExpression } from "../../../rewriting/bugs/mutation.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { argumentsOf, assignment, calledName, receiverOf } from "../../../rewriting/tree/expressions.js";
import { loopOf, statementMadeOf } from "../../../rewriting/tree/statements.js";
import { containerOf, type NullableContainer } from "./containers.js";
import { typeOf } from "./types.js";

// Turns the removal of an element into the writing of a null, for the bug type `null-element`.

function puttingNull(call: Code, { firstType: keyType }: NullableContainer): string | undefined {
  const [key, ...others] = argumentsOf(call);
  if (!key || others.length > 0) return undefined;
  // `remove` takes any object as its key, and `put` does not.
  if (typeOf(key) !== "Object" || keyType === "Object") return `put(${key.text}, null)`;
  return keyType && !keyType.includes("?") ? `put((${keyType}) ${key.text}, null)` : undefined;
}

function settingNull(call: Code, list: Code): string | undefined {
  const [argument] = argumentsOf(call);
  if (!argument) {
    const takesLast = call.name === "removeLast" || typeOf(list)?.startsWith("Stack");
    return takesLast ? `set(${list.text}.size() - 1, null)` : "set(0, null)";
  }
  const isIndex = argument.is("Binary", "Update") || typeOf(argument) === "int";
  if (isIndex) return `set(${argument.text}, null)`;
  // Removing by value returns a boolean, and `set` does not.
  return statementMadeOf(call) ? `set(${list.text}.indexOf(${argument.text}), null)` : undefined;
}

/** For `iterator.remove()`, where the iterator or the entry that it gave can also write. */
function writingThroughIterator(call: Code, iterator: Code): string | undefined {
  const declarators = (loopOf(call)?.all("Declarator") ?? []).filter(({ end }) => end <= call.start);
  const entry = declarators.find((declarator) => {
    const isEntry = /^(?:Map\.)?Entry\b/.test(declarator.parent?.field("type")?.text ?? "");
    return isEntry && assignment(declarator)?.value.text === `${iterator.text}.next()`;
  });
  if (entry) return `${entry.name}.setValue(null)`;
  return /^ListIterator\b/.test(typeOf(iterator) ?? "") ? `${iterator.text}.set(null)` : undefined;
}

function writingInstead(call: Code, receiver: Code): string | undefined {
  const container = containerOf(receiver);
  if (!container) {
    const isOfIterator = call.name === "remove" && argumentsOf(call).length === 0;
    return isOfIterator ? writingThroughIterator(call, receiver) : undefined;
  }
  const write = container.kind === "map" ? puttingNull(call, container) : settingNull(call, receiver);
  return write && `${receiver.text}.${write}`;
}

export function blanking(removal: Code): Change | undefined {
  const receiver = /^(remove|removeLast|removeFirst|pop)$/.test(calledName(removal)) ? receiverOf(removal) : undefined;
  const buggy = receiver && writingInstead(removal, receiver);
  return buggy ? replaceExpression(removal, buggy) : undefined;
}
