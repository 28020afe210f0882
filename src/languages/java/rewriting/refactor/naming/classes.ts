import { activityNoun, coupleNames } from "../../../../../rewriting/naming/groups.js";
import type { Spot } from "../spots.js";
import type { Variable } from "../variables.js";
import { isEquality, isHashing, topicsOf, variableNoun } from "./nouns.js";
import { camel, pairs, split } from "./words.js";

export { coupleNames };

function activityOf(origin: string): string {
  if (isEquality(origin) || isHashing(origin)) return isHashing(origin) ? "hash" : "comparison";
  return activityNoun(origin);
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
