import { child, contains, findKinds, hasModifier, isKind, isSame, type Node, nameOf, partsIn } from "../../syntax.js";
import { declaredBy, stemOf, type Variable, variableOf } from "../variables.js";

export interface HashedClass {
  declaration: Node;
  equals: Node;
  hashCode: Node;
}

export function instanceFields(declaration: Node): Variable[] {
  return partsIn(declaration, "body")
    .filter((member) => isKind(member, "field_declaration") && !hasModifier(member, "static"))
    .flatMap(declaredBy);
}

const isOwn = (member: Node): boolean => !child(member, "object") || isKind(child(member, "object"), "this");

/** The stems of the object's own fields and getters that `code` reads outside `except`. */
export function stateIn(code: Node, except?: Node): Set<string> {
  const fields = findKinds(code, "identifier").filter((name) => {
    const parent = name.parent();
    if (parent && isSame(child(parent, "field"), name)) return isOwn(parent);
    return !isSame(child(parent, "name"), name) && variableOf(name)?.isField;
  });
  const getters = findKinds(code, "method_invocation").filter(
    (call) => isOwn(call) && /^(?:get|is)(?!Class$)[A-Z]/.test(nameOf(call)) && partsIn(call, "arguments").length === 0,
  );
  return new Set([...fields, ...getters].filter((read) => !except || !contains(except, read)).map(stemOf));
}

/** Every name in `method`, and in the methods of its class that it may call. */
export function namesReachedFrom(method: Node, declaration: Node): Set<string> {
  const members = partsIn(declaration, "body").filter((member) => isKind(member, "method_declaration"));
  const namesIn = (node: Node | undefined): string[] =>
    node ? findKinds(node, "identifier").map((name) => name.text()) : [];
  const names = new Set(namesIn(method));
  for (const name of names) {
    const callees = members.filter((member) => nameOf(member) === name && name !== "hashCode");
    for (const reached of callees.flatMap((callee) => namesIn(child(callee, "body")))) names.add(reached);
  }
  return names;
}
