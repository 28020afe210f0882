import { isAssignedAt } from "../analysis/flow.js";
import { isParameter, type Variable, variablesIn } from "../analysis/variables.js";
import { covers } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { isPlain } from "./records.js";
import type { Spot } from "./spots.js";

// `rare-input` runs the tests on code with probes, which write out facts about the values at some places.

/** A condition and its opposite, each as a person would write it. */
export interface Condition {
  holds: string;
  fails: string;
}

/** A fact about a value that can be read without failing, and without running the project's code. */
export interface Feature {
  /** A probe writes a `flag` or an `absence` as 1 or 0, a `character` as its code, and a `constant` by its name. */
  kind: "size" | "number" | "character" | "flag" | "absence" | "constant";
  /** The variable or field that the fact is about. */
  subject: string;
  expression: string;
  /** For a flag or an absence, the opposite of `expression`. */
  opposite?: string;
  /** For a constant, the name of its enum. */
  enumName?: string;
  /** What must hold for `expression` to be read. */
  guard?: Condition | undefined;
  /** Whether callers decide the value, so that it is not the same in every run. */
  isInput?: boolean;
}

/** How a language reads features and writes them out. */
export interface Probing {
  /** `isNew` says that the variable holds an object which an operator made. Only its fields can matter. */
  featuresOf(variable: Variable, place: Code, isNew: boolean): Feature[];
  /** The features of the object that a method belongs to. */
  featuresOfSelf?(method: Code): Feature[];
  /** An expression that writes the line `<place|value|value>` to standard error. A value whose guard fails is "-". */
  probe(place: number, features: Feature[]): string;
  /** The text before and after an expression that runs `probe` first. `copy` is other code of the expression's type. */
  around(probe: string, copy: string): { before: string; after: string };
}

export const UNREADABLE = "-";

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
