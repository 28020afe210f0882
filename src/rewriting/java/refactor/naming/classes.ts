import type { Spot } from "../spots.js";
import type { Variable } from "../variables.js";
import { gist, topicsOf, variableNoun, verbOf } from "./nouns.js";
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
  equals: "comparison",
  equal: "comparison",
  compare: "comparison",
  contains: "search",
  index: "search",
  hash: "hash",
  hashcode: "hash",
  convert: "conversion",
  resolve: "resolution",
  matches: "match",
  serialize: "serialization",
  deserialize: "deserialization",
  remove: "removal",
  validate: "validation",
};

export function coupleNames(variables: Variable[]): string[] {
  const words = variables.map((variable) => [...split(variable.name), ...split(gist(variable.name))]);
  const has = (pattern: RegExp): boolean => words.some((each) => each.some((word) => pattern.test(word)));
  return COUPLES.filter(([a, b]) => has(a) && has(b)).flatMap(([, , names]) => names);
}

function activityOf(origin: string): string {
  const [first = ""] = split(origin);
  const verb = verbOf(origin) ?? "";
  return ACTIVITIES[first] ?? (/^(get|set|is|has|can|should|to|as)$/.test(verb) ? "" : verb);
}

/** Names for a class that holds these variables. */
export function classNames(spot: Spot, variables: Variable[], endings: string[]): string[] {
  const [topic = "", ...topics] = topicsOf(spot);
  const nouns = variables.map(variableNoun).filter((noun) => !/^(value|flag|index|object|other|result)$/.test(noun));
  const activity = activityOf(spot.origin);
  const stems = [activity && camel(split(topic).at(-1) ?? "", activity), topic, ...nouns, ...topics].filter(Boolean);
  return [...(variables.length <= 3 ? pairs(stems.slice(1, 3), coupleNames(variables)) : []), ...pairs(stems, endings)];
}
