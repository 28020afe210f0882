import { variableAt } from "../analysis/variables.js";
import type { FieldVariable } from "../refactor/records.js";
import type { Spot } from "../refactor/spots.js";
import type { Code } from "../tree/code.js";
import {
  argumentsOf,
  armsOf,
  calledName,
  calledPath,
  indexOf,
  isCallee,
  isSelf,
  lastName,
  measured,
  ownerOf,
  receiverOf,
  signOf,
} from "../tree/expressions.js";
import { CLOSURES } from "../tree/functions.js";
import { shown, shownNodes } from "../twins/markers.js";
import { activityNoun, coupleNames } from "./groups.js";
import { gist, verbOf } from "./vocabulary.js";
import { camel, isNatural, pairs, singular, split } from "./words.js";

// Finds the words for values, from the names in the code.

const ABBREVIATIONS = new Map(
  Object.entries({
    k: "key",
    v: "value",
    x: "value",
    d: "mapping",
    s: "text",
    f: "function",
    fn: "function",
    func: "function",
    e: "item",
    opts: "options",
    args: "arguments",
    kwargs: "keywords",
    self: "",
    cls: "",
    lo: "lower",
    hi: "upper",
    from: "start",
    to: "end",
  }),
);

/** Nouns that could stand for anything, and past participles. */
const VAGUE = /^(index|value|flag|result|object|other|options|[a-z]+[^e]ed)$/;
const VAGUE_WEIGHT = 0.3;
const MOST_SUBJECTS = 3;

/** What a variable holds, or "" if its name does not tell. */
export function variableNoun(name: string): string {
  const noun = ABBREVIATIONS.get(name) ?? gist(name);
  return noun.length > 2 ? noun : "";
}

/** What to call a value of this type, such as "entry" for `Map.Entry<K, V>`. */
function typeNoun(type: string | undefined): string {
  const name = type?.replace(/<.*/s, "").replace(/.*\./, "") ?? "";
  return /^([A-Z].|char$)/.test(name) ? gist(name) : "";
}

/** The names of some methods tell little, but mean much the same in every language. */
function callNoun(call: Code): string {
  const name = calledName(call);
  const values = argumentsOf(call);
  const receiver = nounOf(receiverOf(call));
  const first = nounOf(values[0]);
  if (/^(get|next|peek|poll|pop|shift|at|find)$/.test(name)) return singular(receiver || first) ?? "item";
  if (/^(min|max)$/.test(name)) return "limit";
  if (/^(slice|concat|copy|filter|map|trim|strip|replace|to(Lower|Upper)Case|lower|upper)$/.test(name)) {
    return receiver || nounOf(values.at(-1));
  }
  if (/^(list|tuple|set|dict|iter|sorted|reversed|Number|int|float|abs)$/.test(name)) return first;
  if (/^(join|str|String|toString|format|substring|substr|repr)$/.test(name)) return "text";
  if (/^(indexOf|lastIndexOf|findIndex|index|bisect\w*)$/.test(name)) return "index";
  if (name === "hashCode") return "hash";
  if (name === "split") return "segments";
  return gist(name, true) || first;
}

function sizeNoun(collection: Code): string {
  const noun = split(nounOf(collection)).at(-1) ?? "";
  const item = singular(noun);
  return item ? camel(item, "count") : camel(noun, "length");
}

function elementNoun(subscript: Code): string {
  const key = indexOf(subscript);
  if (key?.is("String")) return gist(key.text);
  const collection = nounOf(ownerOf(subscript));
  return key?.is("Slice") ? collection : (singular(collection) ?? "item");
}

/** What to call the value of an expression, or "" if nothing in it tells. */
export function nounOf(expression: Code | undefined): string {
  if (!expression) return "";
  const code = shown(expression);
  const collection = measured(code);
  if (collection) return sizeNoun(collection);
  if (lastName(code)) return variableNoun(lastName(code));
  if (code.is("Call")) return callNoun(code);
  if (code.is("New")) return typeNoun(calledPath(code)) || nounOf(argumentsOf(code)[0]);
  if (code.is("Cast")) return typeNoun(code.field("type")?.text) || nounOf(code.field("value") ?? code.parts[0]);
  if (code.is("Subscript")) return elementNoun(code);
  if (signOf(code) === "typeof") return camel(nounOf(code.parts[0]), "type");
  if (code.is("Comprehension", "Generator")) return nounOf(code.part("ForEach")?.field("right")) || "items";
  if (code.is(...CLOSURES, "String", "Type")) return "";
  const operands = code.is("Ternary") ? armsOf(code) : code.parts;
  return operands.map(nounOf).find(Boolean) ?? "";
}

/** The value that a name stands for as a subject: the variable itself, or the field that is read from an object of ours. */
function subjectAt({ draft }: Spot, name: Code): Code | undefined {
  const isHolder = isSelf(name) || draft.made.has(name.text);
  if (isHolder) return ownerOf(name.parent) === name ? name.parent : undefined;
  return variableAt(draft.dialect.scoping, name) ? name : undefined;
}

/** The values that some code deals with, the most used first. Vague names come last. */
function subjectsOf(spot: Spot, nodes: Code[]): string[] {
  const weights = new Map<string, number>();
  for (const name of nodes.flatMap(shownNodes)) {
    const subject = name.is("Name") || isSelf(name) ? subjectAt(spot, name) : undefined;
    if (!subject || isCallee(subject)) continue;
    const noun = nounOf(subject) || typeNoun(spot.draft.dialect.types.ofValue(subject));
    if (noun) weights.set(noun, (weights.get(noun) ?? 0) + (VAGUE.test(noun) ? VAGUE_WEIGHT : 1));
  }
  return [...weights].sort((a, b) => b[1] - a[1]).map(([noun]) => noun);
}

/** What the function that the spot serves is about, and then what its class is about. */
export function topicsOf({ draft, fn, origin }: Spot): string[] {
  const isFixedName = Object.hasOwn(draft.dialect.library.verbs, origin) || /^(__\w+__|exports)$/.test(origin);
  // The first word of a longer name is taken for a verb, even one that we do not know.
  const words = split(origin);
  const object = verbOf(origin) || words.length < 2 ? origin : words.slice(1).join(" ");
  const ofFunction = isFixedName ? "" : gist(object, true);

  const owner = fn.enclosing("Class")?.name ?? draft.dialect.ownerName?.(fn) ?? "";
  const className = owner.replace(/(Utils?|Helper|Impl|Base)$/, "");
  const endsInAcronym = /[A-Z]{3}[a-z]+$/.test(className);
  const ofClass = endsInAcronym ? "" : (split(className).at(-1) ?? "");
  return [ofFunction, ofClass].filter((topic) => topic.length > 2);
}

/** The nouns that a new function's name may have, the most fitting first. */
export function subjectsFor(spot: Spot, nodes: Code[]): string[] {
  const subjects = new Set([...subjectsOf(spot, nodes).slice(0, MOST_SUBJECTS), ...topicsOf(spot), "value", "item"]);
  return [...subjects].filter((subject) => !/^[a-z]+[^e]ed$/.test(subject));
}

/** Names for an object that holds these variables. */
export function groupNames(spot: Spot, members: FieldVariable[], endings: string[]): string[] {
  const nouns = members.map(({ variable }) => variableNoun(variable.name)).filter((noun) => !VAGUE.test(noun));
  const stems = [activityNoun(spot.origin), ...topicsOf(spot), ...nouns].filter(Boolean);
  return [...pairs(stems.slice(0, 2), coupleNames(members)), ...pairs([...stems, "item", "call"], endings)];
}

/** The first of these names that nothing in the function has, as a variable is spelled. */
export function freeLocal({ draft, fn }: Spot, names: string[]): string | undefined {
  const { write } = draft.dialect;
  const used = new Set(fn.all("Name").map(({ text }) => text));
  const spelled = names.filter(isNatural).map(write.localName);
  return spelled.find((name) => !used.has(name) && !write.isReserved(name));
}
