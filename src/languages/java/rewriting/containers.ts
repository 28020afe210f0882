import type { Code } from "../../../rewriting/tree/code.js";
import { escapeRegExp } from "../../../support/text.js";
import { withoutSelf } from "./members.js";
import { isPrimitive, typeOf } from "./types.js";

/** A list or a map that accepts null values. */
export interface NullableContainer {
  kind: "list" | "map";
  /** The first type argument, where the file declares it. */
  firstType?: string | undefined;
}

const LISTS = /^(?:java\.util\.)?(?:(?:Array|Linked|CopyOnWriteArray)?List|Vector|Stack)(?:<.*>)?$/;
const MAPS = /^(?:java\.util\.)?(?:Hash|LinkedHash|Tree|Sorted|Navigable|Enum|WeakHash|IdentityHash)?Map(?:<.*>)?$/;

function firstTypeArgument(type: string): string | undefined {
  const list = /<(.*)>/.exec(type)?.[1];
  if (list === undefined) return undefined;
  let depth = 0;
  for (const { 0: sign, index } of list.matchAll(/[<>,]/g)) {
    if (sign === "," && depth === 0) return list.slice(0, index).trim();
    if (sign === "<") depth++;
    if (sign === ">") depth--;
  }
  return list.trim();
}

/** A pattern for the receiver as it is written elsewhere in the file, with or without `this.`. */
const patternOf = (receiver: Code): string => `\\b${escapeRegExp(withoutSelf(receiver))}`;

/** A member of a superclass has no declaration here, but the methods that are called on it tell what it is. */
function inheritedContainer(receiver: Code): NullableContainer | undefined {
  const hasSuperclass = receiver.enclosing("Class")?.field("superclass") !== undefined;
  if (!hasSuperclass || !receiver.is("Name", "Member", "Call") || receiver.text.endsWith(".this")) return undefined;
  const isCalled = (names: string): boolean =>
    new RegExp(`${patternOf(receiver)}\\.(?:${names})\\(`).test(receiver.source);
  if (isCalled("put|containsKey|keySet|entrySet")) return { kind: "map" };
  return isCalled("get") && isCalled("add|set") ? { kind: "list" } : undefined;
}

export function containerOf(receiver: Code | undefined): NullableContainer | undefined {
  if (!receiver) return undefined;
  const type = typeOf(receiver);
  if (type === undefined) return inheritedContainer(receiver);
  if (LISTS.test(type)) return { kind: "list", firstType: firstTypeArgument(type) };
  if (!MAPS.test(type)) return undefined;
  const refusesNull = new RegExp(`${patternOf(receiver)}\\s*=\\s*new [\\w.]*(?:Concurrent|Hashtable)`).test(
    receiver.source,
  );
  return refusesNull ? undefined : { kind: "map", firstType: firstTypeArgument(type) };
}

/** The type of an array's elements, if those can be null. */
export function nullableElementType(array: Code): string | undefined {
  const element = /^(.*)\[\]$/.exec(typeOf(array) ?? "")?.[1]?.trim();
  return isPrimitive(element) ? undefined : element;
}
