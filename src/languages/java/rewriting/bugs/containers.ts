import { escapeRegExp } from "../../../../support/text.js";
import { child, enclosing, isKind, type Node } from "../syntax.js";
import { spelling, typeOf } from "./variables.js";

export interface Container {
  kind: "list" | "map";
  /** The type arguments, where the file declares them. */
  types: string[];
}

const LISTS = /^(?:java\.util\.)?(?:(?:Array|Linked|CopyOnWriteArray)?List|Vector|Stack)(?:<|$)/;
const MAPS = /^(?:java\.util\.)?(?:Hash|LinkedHash|Tree|Sorted|Navigable|Enum|WeakHash|IdentityHash)?Map(?:<|$)/;

/** The list or map that `receiver` is, if it is one that accepts null values. */
export function containerOf(text: string, receiver: Node): Container | undefined {
  const type = typeOf(receiver);
  if (type === undefined) return inheritedContainer(text, receiver);
  if (LISTS.test(type)) return { kind: "list", types: typeArguments(type) };
  const refusesNull = new RegExp(
    `${escapeRegExp(spelling(receiver))}\\s*=\\s*new [\\w.]*(?:Concurrent|Hashtable)`,
  ).test(text);
  return MAPS.test(type) && !refusesNull ? { kind: "map", types: typeArguments(type) } : undefined;
}

/** A member of a superclass has no declaration here, but the methods called on it tell what it is. */
function inheritedContainer(text: string, receiver: Node): Container | undefined {
  if (!isKind(receiver, "identifier", "field_access", "method_invocation")) return undefined;
  if (receiver.text().endsWith(".this")) return undefined;
  if (!child(enclosing(receiver, "class_declaration"), "superclass")) return undefined;
  const calls = (names: string): boolean =>
    new RegExp(`\\b${escapeRegExp(spelling(receiver))}\\.(?:${names})\\(`).test(text);
  if (calls("put|containsKey|keySet|entrySet")) return { kind: "map", types: [] };
  return calls("get") && calls("add|set") ? { kind: "list", types: [] } : undefined;
}

function typeArguments(type: string): string[] {
  const found = [""];
  let depth = 0;
  for (const character of /<(.*)>/s.exec(type)?.[1] ?? "") {
    depth += character === "<" ? 1 : character === ">" ? -1 : 0;
    if (character === "," && depth === 0) found.push("");
    else found[found.length - 1] += character;
  }
  return found.map((argument) => argument.trim()).filter(Boolean);
}

/** The element type of an array of references. */
export function referenceElement(array: Node): string | undefined {
  const element = /^(.*)\[\]$/s.exec(typeOf(array) ?? "")?.[1]?.trim();
  return element && !/^(?:boolean|byte|char|short|int|long|float|double)$/.test(element) ? element : undefined;
}
