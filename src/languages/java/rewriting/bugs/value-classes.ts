import { startsLine } from "../../../../rewriting/lines.js";
import { isEquals, isHashCode } from "../object-methods.js";
import { child, findKinds, type Node, nameOf, parts, partsIn, startOf } from "../syntax.js";
import type { Source } from "./bug-type.js";

/** A class with its own `equals` and `hashCode`, where they do more than pass the question on to identity or `super`. */
export interface ValueClass {
  declaration: Node;
  equals: Node | undefined;
  hashCode: Node | undefined;
}

const DEFAULT_BODY =
  /\breturn (?:super\.\w+\(\w*\)|\(?(?:this == \w+|\w+ == this)\)?|System\.identityHashCode\(this\));\s*\}$/;

/** The common superclasses in the JDK that leave both methods as `Object` has them. */
const PLAIN_SUPERCLASSES =
  /^(?:Object|Number|Format|TimeZone|AbstractCollection|AbstractQueue|(?:Runtime|IO)?Exception|(?:In|Out)putStream|Reader|Writer|(?:Soft|Weak)Reference)$/;

export function valueClasses({ text, root }: Source): ValueClass[] {
  if (!/\b(?:boolean\s+equals|int\s+hashCode)\s*\(/.test(text)) return [];
  const isOwn = (method: Node): boolean => {
    const body = child(method, "body");
    if (!body || !startsLine(text, startOf(method))) return false;
    return parts(body).length > 1 || !DEFAULT_BODY.test(body.text());
  };
  return findKinds(root, "class_declaration").map((declaration) => {
    const members = partsIn(declaration, "body");
    return {
      declaration,
      equals: members.filter(isEquals).find(isOwn),
      hashCode: members.filter(isHashCode).find(isOwn),
    };
  });
}

/** Whether the class is known to get `Object`'s version of a method when it has none of its own. */
export function inheritsIdentity(root: Node, declaration: Node, isMethod: (member: Node) => boolean): boolean {
  const classes = findKinds(root, "class_declaration");
  let current = declaration;
  for (let depth = 0; depth <= classes.length; depth++) {
    const name = /^extends\s+([\w.]+)/.exec(child(current, "superclass")?.text() ?? "extends Object")?.[1] ?? "";
    const superclass = classes.find((other) => nameOf(other) === name);
    if (!superclass) return PLAIN_SUPERCLASSES.test(name);
    if (partsIn(superclass, "body").some(isMethod)) return false;
    current = superclass;
  }
  return false;
}
