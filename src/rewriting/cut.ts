import type { Variable } from "./analysis/variables.js";
import type { Span } from "./text/splices.js";
import type { Code } from "./tree/code.js";

/** How values enter and leave some code that becomes a function. */
export interface DataFlow {
  inputs: Variable[];
  outputs: Variable[];
  /** These are declared outside and their values do not come in, so the new function declares its own. */
  scratch: Variable[];
}

/** The code that would move. */
export interface Piece extends Span {
  nodes: [Code, ...Code[]];
  /** Whether its function does not go on after it. */
  endsFunction: boolean;
}

/** Consecutive statements, or one expression, that can become a function. */
export interface Cut extends Piece, DataFlow {
  /** What takes its place: a call as a value, as a statement, assigned to the outputs, or returned. */
  form: "value" | "call" | "assign" | "return";
  awaits: boolean;
  yields: boolean;
}
