import { gist } from "../../../../../rewriting/naming/vocabulary.js";
import type { Code } from "../code.js";
import { shown, shownName, shownNodes } from "../marker.js";
import { bodiesAround, ownerOf } from "../members.js";
import { isCarrier } from "../scaffolding.js";
import type { Spot } from "../spots.js";
import { erased, typeOf } from "../types.js";
import { isReference, type Variable, variableAt } from "../variables.js";
import { camel, plural, singular, split } from "./words.js";

export { gist, verbOf } from "../../../../../rewriting/naming/vocabulary.js";

const PRIMITIVES = new Map([
  ["char", "char"],
  ["byte", "byte"],
  ["boolean", "flag"],
  ["String", "text"],
  ["CharSequence", "text"],
  ["StringBuilder", "buffer"],
]);

export function typeNoun(type: string | undefined): string {
  if (!type) return "";
  if (type.endsWith("[]")) return plural(typeNoun(type.slice(0, -2)) || "value");
  const name = erased(type).replace(/.*\./, "");
  return PRIMITIVES.get(name) ?? (/^[A-Z]./.test(name) ? gist(name) : "");
}

export function variableNoun({ name, type }: Pick<Variable, "name" | "type">): string {
  const noun = name === "from" ? "start" : name === "to" ? "end" : gist(name);
  return (noun.length > 2 && noun) || typeNoun(type) || "value";
}

function callNoun(call: Code): string {
  const receiver = call.field("object");
  const owner = receiver ? nounOf(receiver) : "";
  if (/^(length|size)$/.test(call.name)) return camel(split(owner).at(-1) ?? "", call.name);
  if (/^(get|next|peek|poll|pop)$/.test(call.name)) return singular(owner) ?? "element";
  if (/^(min|max)$/.test(call.name)) return "limit";
  if (/^(substring|trim|toString|valueOf)$/.test(call.name)) return "text";
  if (/^(index|lastIndex)Of/.test(call.name)) return "index";
  return call.name === "hashCode" ? "hash" : gist(call.name, true) || typeNoun(typeOf(call));
}

/** What to call the value of an expression, or "" if nothing in it tells. */
export function nounOf(expression: Code | undefined): string {
  if (!expression) return "";
  const code = shown(expression);
  switch (code.kind) {
    case "identifier":
      return variableNoun({ name: code.text, type: typeOf(code) });
    case "field_access": {
      const name = code.field("field")?.text ?? "";
      if (name !== "length") return variableNoun({ name, type: typeOf(code) });
      const owner = split(nounOf(code.field("object"))).at(-1) ?? "";
      return singular(owner) ? camel(singular(owner) ?? "", "count") : camel(owner, "length");
    }
    case "method_invocation":
      return callNoun(code);
    case "array_access":
      return singular(nounOf(code.field("array"))) ?? (typeNoun(typeOf(code)) || "element");
    case "cast_expression":
      return typeNoun(code.field("type")?.text) || nounOf(code.field("value"));
    case "object_creation_expression":
    case "array_creation_expression":
      return typeNoun(code.field("type")?.text + (code.is("array_creation_expression") ? "[]" : ""));
    case "binary_expression":
      return typeOf(code) === "String" ? "text" : (code.parts.map(nounOf).find(Boolean) ?? "");
    case "ternary_expression":
      return nounOf(code.field("consequence")) || nounOf(code.field("alternative"));
    case "unary_expression":
    case "update_expression":
    case "assignment_expression":
    case "instanceof_expression":
      return nounOf(code.parts[0]);
    default:
      return "";
  }
}

/** The values that some code deals with, the most used first. Counters and vague names come last. */
export function subjectsOf(nodes: Code[]): string[] {
  const weights = new Map<string, number>();
  for (const code of nodes.flatMap(shownNodes)) {
    if (!code.is("identifier") || !isReference(code) || (!variableAt(code) && /^[A-Z]/.test(code.text))) continue;
    const access = code.parent?.is("field_access") && !code.parent.text.endsWith(".length") ? code.parent : code;
    if (typeOf(access) === "boolean" || isCarrier(typeOf(access), code)) continue;
    const noun = nounOf(access);
    weights.set(
      noun,
      (weights.get(noun) ?? 0) +
        (/^(index|value|flag|result|object|other)$/.test(noun) ||
        (gist(code.text) === "" && code.text.length > 2 && access === code)
          ? 0.3
          : 1),
    );
  }
  return [...weights].sort((a, b) => b[1] - a[1]).map(([noun]) => noun);
}

/** These two see through the misspellings that some bugs consist of. */
export const isEquality = (name: string): boolean => /^(is)?eq[ual]+s?(to)?$/i.test(name);
export const isHashing = (name: string): boolean => /^(get)?ha[sh]+(co?de?s?)?$/i.test(name);

const isObjectMethod = (name: string): boolean => isEquality(name) || isHashing(name);

/** What the method, the one it serves and their class are about. */
export function topicsOf({ method, origin }: Spot): string[] {
  const owners = bodiesAround(method).map((body) => ownerOf(body).name.replace(/(Utils?|Helper|Impl|Base)$/, ""));
  const own = [origin, shownName(method)].map((name) => (isObjectMethod(name) ? "" : gist(name, true)));
  return [...new Set([...own, ...owners.map((name) => split(name).at(-1) ?? "")])].filter(Boolean);
}
