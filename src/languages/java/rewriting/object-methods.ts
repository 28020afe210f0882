import { child, isKind, type Node, nameOf, parametersOf } from "./syntax.js";

export function isEquals(member: Node): boolean {
  if (!isKind(member, "method_declaration") || nameOf(member) !== "equals") return false;
  const types = parametersOf(member).map((parameter) => child(parameter, "type")?.text());
  return types.length === 1 && ["Object", "java.lang.Object"].includes(types[0] ?? "");
}

export const isHashCode = (member: Node): boolean =>
  isKind(member, "method_declaration") && nameOf(member) === "hashCode" && parametersOf(member).length === 0;
