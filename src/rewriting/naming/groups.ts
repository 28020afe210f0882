import type { FieldVariable } from "../refactor/records.js";
import { gist } from "./vocabulary.js";
import { split } from "./words.js";

/** A word of one variable, a word of another, and what the two are together. */
const COUPLES = [
  { one: /^(start|begin|from|min|low)$/, other: /^(end|stop|to|max|high|limit)$/, names: ["range", "bounds"] },
  { one: /^(offset|start|position)$/, other: /^(length|count|size)$/, names: ["slice", "region"] },
  { one: /^(key|name)$/, other: /^value$/, names: ["binding", "mapping"] },
  { one: /^(left|first)$/, other: /^(right|second)$/, names: ["pair", "operands"] },
  { one: /^(buffer|text|string|array|chars|bytes)$/, other: /^(index|position|offset)$/, names: ["cursor"] },
];

/** What to call two variables that belong together, such as a start and an end. */
export function coupleNames(members: FieldVariable[]): string[] {
  if (members.length !== 2) return [];
  const words = members.flatMap(({ variable }) => [...split(variable.name), ...split(gist(variable.name))]);
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  return COUPLES.filter(({ one, other }) => has(one) && has(other)).flatMap(({ names }) => names);
}

const NOUNS_OF_VERBS = new Map(
  Object.entries({
    find: "search",
    compare: "comparison",
    equals: "comparison",
    contains: "search",
    index: "search",
    convert: "conversion",
    resolve: "resolution",
    matches: "match",
    serialize: "serialization",
    deserialize: "deserialization",
    remove: "removal",
    validate: "validation",
    create: "creation",
    insert: "insertion",
    encode: "encoding",
    decode: "decoding",
    replace: "replacement",
  }),
);
const VERBS_THAT_ARE_NOUNS = /^(parse|search|read|write|scan|match|merge|split|copy|update|format|lookup|load|hash)$/;

/** The noun for what a function of this name does, or "". */
export function activityNoun(name: string): string {
  const [verb = ""] = split(name);
  return VERBS_THAT_ARE_NOUNS.test(verb) ? verb : (NOUNS_OF_VERBS.get(verb) ?? "");
}
