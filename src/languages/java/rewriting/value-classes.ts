import type { ValueClasses } from "../../../rewriting/dialect.js";
import { lineEnd } from "../../../rewriting/text/lines.js";
import { lifted } from "../../../rewriting/text/moving.js";
import { deleting, type Splice } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { argumentsOf } from "../../../rewriting/tree/expressions.js";
import { classOf, headerEnd, parametersOf } from "../../../rewriting/tree/functions.js";
import { extraFields, identityHashes } from "./hashing.js";
import { fieldAt, isOwnCall, membersOf, methodsOf } from "./members.js";
import { erased } from "./types.js";

const DEFAULT_BODY =
  /\breturn (?:super\.\w+\(\w*\)|\(?(?:this == \w+|\w+ == this)\)?|System\.identityHashCode\(this\));\s*\}$/;

/** The common superclasses in the JDK that leave both methods as `Object` has them. */
const PLAIN_SUPERCLASSES =
  /^(?:Object|Number|Format|TimeZone|AbstractCollection|AbstractQueue|(?:Runtime|IO)?Exception|(?:In|Out)putStream|Reader|Writer|(?:Soft|Weak)Reference)$/;

function isEquals(method: Code): boolean {
  const [only, ...others] = parametersOf(method);
  const takesObject = /^(java\.lang\.)?Object$/.test(only?.field("type")?.text ?? "");
  return method.name === "equals" && takesObject && others.length === 0;
}

const isHashCode = (method: Code): boolean => method.name === "hashCode" && parametersOf(method).length === 0;

/** Whether a method does more than pass the question on to identity or to `super`. */
function hasOwnLogic(method: Code): boolean {
  const body = method.field("body");
  return body !== undefined && (body.parts.length > 1 || !DEFAULT_BODY.test(body.text));
}

function methodsOfClass(declaration: Code): Code[] {
  const body = membersOf(declaration);
  return body ? methodsOf(body) : [];
}

export function fallsBackToIdentity(method: Code): boolean {
  const isSameMethod = isEquals(method) ? isEquals : isHashCode;
  const classes = method.root.all("class_declaration");
  const seen = new Set<Code>();
  let current = classOf(method);
  while (current && !seen.has(current)) {
    seen.add(current);
    const name = erased(current.field("superclass")?.parts[0]?.text ?? "Object");
    current = classes.find((other) => other.name === name);
    if (!current) return PLAIN_SUPERCLASSES.test(name);
    if (methodsOfClass(current).some(isSameMethod)) return false;
  }
  return false;
}

/** Removes an annotation, with the rest of its line if no code follows there. */
function removingAnnotation({ source, start, end }: Code): Splice {
  const following = /^[ \t]*(?:\/\/.*)?(?:\r?\n[ \t]*)?/.exec(source.slice(end, lineEnd(source, lineEnd(source, end))));
  return deleting(start, end + (following?.[0].length ?? 0));
}

/** `@Override` would let the compiler catch the mistake, so it goes too. */
export function headerAfter(method: Code, edit: Splice): string {
  const override = method.part("modifiers")?.parts.find(({ text }) => /^@(?:java\.lang\.)?Override$/.test(text));
  const edits = override ? [edit, removingAnnotation(override)] : [edit];
  return lifted(method.source, { start: method.start, end: headerEnd(method) }, edits);
}

/** The reads of the object's own fields, and the calls of its own getters. */
export function stateIn(code: Code): Code[] {
  const isGetter = (call: Code): boolean =>
    isOwnCall(call) && /^(?:get|is)(?!Class$)[A-Z]/.test(call.name) && argumentsOf(call).length === 0;
  return code.all("Name", "Member", "Call").filter((each) => (each.is("Call") ? isGetter(each) : fieldAt(each)));
}

export function valueClassesIn(root: Code): ValueClasses {
  return {
    all: () =>
      root.all("class_declaration").map((owner) => {
        const methods = methodsOfClass(owner).filter(hasOwnLogic);
        return { owner, equals: methods.find(isEquals), hash: methods.find(isHashCode) };
      }),
    isEquals,
    wrongNames: { equals: ["equal", "equalTo", "equalsTo", "isEqual"], hash: ["hashcode", "getHashCode", "hasCode"] },
    fallsBackToIdentity,
    headerAfter,
    stateIn,
    extraFields,
    identityHashes,
  };
}
