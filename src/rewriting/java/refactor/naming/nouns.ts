import { type Code, wordsIn } from "../code.js";
import { shown, shownName, shownNodes } from "../marker.js";
import { bodiesAround, ownerOf } from "../members.js";
import { isCarrier } from "../scaffolding.js";
import type { Spot } from "../spots.js";
import { erased, typeOf } from "../types.js";
import { isReference, type Variable, variableAt } from "../variables.js";
import { camel, plural, singular, split } from "./words.js";

const SPELLED_OUT = new Map(
  `len:length sz:size idx:index i:index j:index pos:position ptr:position off:offset str:string cs:text seq:sequence
  buf:buffer sb:buffer ch:char chr:char obj:object val:value num:number n:count cnt:count el:element elem:element
  cls:class clazz:class attr:attribute arr:array ctxt:context ctx:context prop:property ann:annotation it:iterator
  iter:iterator msg:message coll:collection src:source dest:target dst:target lhs:left rhs:right that:other
  ser:serializer deser:deserializer ix:index ex:exception accum:buffer`
    .split(/\s+/)
    .map((pair) => [pair.replace(/:.*/, ""), pair.replace(/.*:/, "")]),
);
const VERBS = wordsIn(
  `get set is has can should to as find read write parse add put remove append create build make compute calculate
  resolve determine derive check validate verify ensure require apply process handle update init prepare finish
  complete convert format encode decode consume match matches skip load select collect extract evaluate scan lookup
  obtain fetch produce construct copy compare contains equals insert replace split join strip trim merge visit
  serialize deserialize report emit flush close reset clear fill push pop accept record store adjust advance perform
  run locate exceeds lacks needs inspect assemble delete search test combine satisfies uses describe render print
  escape unescape normalize wrap unwrap sort filter clean register configure initialize translate transform generate
  reverse rotate shift swap repeat pad abbreviate capitalize detect assign invoke open tokenize coerce`,
);
/** Words that say nothing about a value, among them those that new classes end in. */
const FILLER = wordsIn(
  `the a an of for from with without in on at by or and not if all any new do tmp temp impl internal this my context
  state request arguments query scope progress outcome parts details lazy cached cache missing below above same
  different invalid more trivial comparison`,
);
const PRIMITIVES = new Map([
  ["char", "char"],
  ["byte", "byte"],
  ["boolean", "flag"],
  ["String", "text"],
  ["CharSequence", "text"],
  ["StringBuilder", "buffer"],
]);

/** What a name is about, in two words at most, or "" if it says nothing. */
export function gist(name: string, isMethod = false): string {
  const words = split(name).map((word) => SPELLED_OUT.get(word) ?? word);
  const object = isMethod && VERBS.has(words[0] ?? "") ? words.slice(1) : words;
  const clause = object.findIndex(
    (word, index) => index > 0 && /^(of|for|from|with|in|to|by|or|and|if|as|at)$/.test(word),
  );
  const head = clause < 0 ? object : object.slice(0, clause);
  return camel(...head.filter((word) => word.length > 1 && !FILLER.has(word) && !/^(to|is|has)$/.test(word)).slice(-2));
}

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

export function verbOf(name: string): string | undefined {
  const [first = ""] = split(name);
  return VERBS.has(first) ? first : undefined;
}

/** What the method, the one it serves and their class are about. */
export function topicsOf({ method, origin }: Spot): string[] {
  const owners = bodiesAround(method).map((body) => ownerOf(body).name.replace(/(Utils?|Helper|Impl|Base)$/, ""));
  const own = [origin, shownName(method)].map((name) => (isObjectMethod(name) ? "" : gist(name, true)));
  return [...new Set([...own, ...owners.map((name) => split(name).at(-1) ?? "")])].filter(Boolean);
}
