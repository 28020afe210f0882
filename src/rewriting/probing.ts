import type { Variable } from "./analysis/variables.js";
import type { Code } from "./tree/code.js";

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
  /**
   * The text before and after an expression that runs `probe` first. `copy` is other code of the expression's type.
   * A language without a ternary has no probe within an expression.
   */
  around?(probe: string, copy: string): { before: string; after: string };
}

export const UNREADABLE = "-";
