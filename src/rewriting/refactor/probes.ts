import { isAssignedAt } from "../analysis/flow.js";
import { isParameter, type Variable, variablesIn } from "../analysis/variables.js";
import type { Feature } from "../probing.js";
import { covers } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { isPlain } from "./records.js";
import type { Spot } from "./spots.js";

/** The values of the features, for each time that one place was reached. */
export type Evaluations = string[][];

export function evaluationsIn(output: string, place: number): Evaluations {
  const lines = output.matchAll(new RegExp(`<${place}\\|([-\\w|]+)>`, "g"));
  return [...lines].map(([, values = ""]) => values.split("|"));
}

const MOST_VARIABLES = 6;
const MOST_FIELD_FEATURES = 6;

/** What can be asked about the function's state just before `place`. */
export function featuresAt(spot: Spot, place: Code): Feature[] {
  const { draft, fn } = spot;
  const { scoping, probing } = draft.dialect;
  const visible = variablesIn(scoping, [fn]).filter(
    ({ scope }) => covers(fn, scope) && covers(scope, place) && scope !== place,
  );
  const isUnambiguous = ({ name }: Variable): boolean => visible.filter((other) => other.name === name).length === 1;
  const readable = visible
    .filter((variable) => isPlain(spot, variable) || draft.made.has(variable.name))
    .filter((variable) => isUnambiguous(variable) && isAssignedAt(variable, place));

  const ofVariables = readable.slice(0, MOST_VARIABLES).flatMap((variable) => {
    const features = probing.featuresOf(variable, place, draft.made.has(variable.name));
    return features.map((feature) => ({ ...feature, isInput: isParameter(variable) }));
  });
  const ofSelf = probing.featuresOfSelf?.(fn) ?? [];
  return [...ofVariables, ...ofSelf.slice(0, MOST_FIELD_FEATURES)];
}
