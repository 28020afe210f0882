import type { Spot } from "../spots.js";
import type { Variable } from "../variables.js";
import { gist, isEquality, isHashing, topicsOf, variableNoun } from "./nouns.js";
import { camel, pairs, split } from "./words.js";

/** Words that two variables have, and what the two are together. */
const COUPLES: [RegExp, RegExp, string[]][] = [
  [/^(start|begin|from|min|low)$/, /^(end|stop|to|max|high|limit)$/, ["range", "bounds"]],
  [/^(offset|start|position)$/, /^(length|count|size)$/, ["slice", "region"]],
  [/^(key|name)$/, /^value$/, ["binding", "mapping"]],
  [/^(left|first)$/, /^(right|second)$/, ["pair", "operands"]],
  [/^(buffer|text|string|array|chars|bytes)$/, /^(index|position|offset)$/, ["cursor"]],
];
const ACTIVITIES: Record<string, string> = {
  find: "search",

  compare: "comparison",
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
};

export function coupleNames(variables: Variable[]): string[] {
  const words = variables.map((variable) => [...split(variable.name), ...split(gist(variable.name))]);
  const has = (pattern: RegExp): boolean => words.some((each) => each.some((word) => pattern.test(word)));
  return COUPLES.filter(([a, b]) => has(a) && has(b)).flatMap(([, , names]) => names);
}

function activityOf(origin: string): string {
  const [first = ""] = split(origin);
  if (isEquality(origin) || isHashing(origin)) return isHashing(origin) ? "hash" : "comparison";
  return (
    ACTIVITIES[first] ??
    (/^(parse|search|read|write|scan|match|merge|split|copy|update|format|lookup|load)$/.test(first) ? first : "")
  );
}

/** Names for a class that holds these variables. */
export function classNames(spot: Spot, variables: Variable[], endings: string[]): string[] {
  const [topic = "", ...topics] = topicsOf(spot);
  const nouns = variables
    .filter(({ type }) => type !== "boolean")
    .map(variableNoun)
    .filter((noun) => !/^(value|flag|index|object|other|result)$/.test(noun));
  const activity = activityOf(spot.origin);
  const stems = [activity && camel(split(topic).at(-1) ?? "", activity), topic, ...nouns, ...topics].filter(Boolean);
  return [...(variables.length <= 3 ? pairs(stems.slice(1, 3), coupleNames(variables)) : []), ...pairs(stems, endings)];
}
