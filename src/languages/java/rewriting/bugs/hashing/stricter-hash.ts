import { escapeRegExp } from "../../../../../support/text.js";
import { isHashCode } from "../../object-methods.js";
import { argumentsOf, child, hasModifier, isKind, type Node, nameOf } from "../../syntax.js";
import type { Slip, Source } from "../bug-type.js";
import { markExpression } from "../marking.js";
import { bodyOf, callsTo, hasComment } from "../statements.js";
import { fitsWidth } from "../style.js";
import { inheritsIdentity } from "../value-classes.js";
import { declaredBy, isConstant, spelling, type Variable } from "../variables.js";
import { hashOf, mixing } from "./mixing.js";
import { type HashedClass, instanceFields, namesReachedFrom } from "./state.js";

export function extraFields({ text }: Source, { declaration, equals, hashCode }: HashedClass): Slip[] {
  // An `equals` that hands the whole object to other code may read any field.
  const handsOver = callsTo(equals, /.*/).some((call) => argumentsOf(call).some((value) => isKind(value, "this")));
  if (handsOver) return [];
  const used = new Set([equals, hashCode].flatMap((method) => [...namesReachedFrom(method, declaration)]));
  return instanceFields(declaration).flatMap((field) => {
    const term =
      used.has(field.name) || /hash/i.test(field.name) || mayLeadBack(text, field) ? undefined : hashOf(text, field);
    if (!term) return [];
    return [{ form: `extra-field(${field.name})`, at: hashCode, variants: mixing(text, hashCode, term, field.name) }];
  });
}

/** Hashing a view, a link or an owner would recurse without end, which is another bug. */
function mayLeadBack(text: string, { name, type, declaration }: Variable): boolean {
  if (/^(?:[a-z]+|String)(?:\[\])*$/.test(type)) return false;
  const isLocalType = new RegExp(`\\bclass ${/^\w*/.exec(type)?.[0]}\\b`).test(text);
  return isLocalType || hasModifier(declaration, "transient") || /parent|owner|inverse|view|^_?super/i.test(name);
}

export function superHash({ text, root }: Source, { declaration, hashCode }: HashedClass): Slip[] {
  if (hashCode.text().includes("super.") || !inheritsIdentity(root, declaration, isHashCode)) return [];
  const seed = bodyOf(hashCode)
    .flatMap(declaredBy)
    .find(({ name, value }) => value && isConstant(value) && new RegExp(`\\b${name} [+^|]?= `).test(hashCode.text()));
  const variants = seed?.value
    ? [markExpression(seed.value, "super.hashCode()")]
    : mixing(text, hashCode, "super.hashCode()");
  return [{ form: "super-hash", at: hashCode, variants }];
}

export function identityHashes({ text }: Source, { equals, hashCode }: HashedClass): Slip[] {
  const comparesContent = callsTo(equals, /\w*[eE]qual\w*/).length > 0;
  return callsTo(hashCode, /hashCode|deepHashCode/).flatMap((call) => {
    const [receiver, [argument]] = [child(call, "object"), argumentsOf(call)];
    const value = argument ?? receiver;
    if (!value || !comparesContent || !isState(value) || isComparedByIdentity(value, equals)) return [];
    const isArray = receiver?.text().endsWith("Arrays") ?? false;
    if (argument && !isArray && receiver?.text() !== "Objects") return [];
    const buggy = isArray ? `${value.text()}.hashCode()` : `System.identityHashCode(${value.text()})`;
    if (!fitsWidth(text, call, buggy)) return [];
    return [{ form: isArray ? "array-identity" : "field-identity", at: call, variants: [markExpression(call, buggy)] }];
  });
}

const isState = (value: Node): boolean =>
  isKind(value, "identifier", "field_access", "method_invocation") &&
  !isConstant(value) &&
  !["getClass", "toString"].includes(nameOf(value));

function isComparedByIdentity(value: Node, equals: Node): boolean {
  const name = escapeRegExp(spelling(value));
  const code = spelling(equals);
  return (
    new RegExp(`${name}[!=]=\\w+\\.${name}|\\.${name}[!=]=${name}`).test(code) &&
    !code.includes(`${spelling(value)}.equals`)
  );
}

export function caseSensitiveHashes(_: Source, { equals, hashCode }: HashedClass): Slip[] {
  if (!equals.text().includes("IgnoreCase") || hasComment(hashCode)) return [];
  return callsTo(hashCode, /to(?:Lower|Upper)Case/).flatMap((call) => {
    const value = child(call, "object");
    return value && !/^[A-Z]/.test(value.text())
      ? [{ form: "case-sensitive-hash", at: call, variants: [markExpression(call, value.text())] }]
      : [];
  });
}
