import type { Code } from "../tree/code.js";
import type { Grammar } from "../tree/grammar.js";

/** How to read the source files of a target that is run through a harness. */
export interface Syntax {
  /** Undefined for a file that is not source code in the target's language. */
  dialectOf(file: string): FaultDialect | undefined;
  /** The dialect of the language that the target names. */
  main: FaultDialect;
}

/** What is particular to one language in finding faults and putting them behind switches. */
export interface FaultDialect {
  grammar: Grammar;
  /** Whether programs allocate and free their memory by calls of their own. */
  hasManualMemory: boolean;
  functionName(definition: Code): string;
  /** False for a function that may not ask for a switch, such as one that the compiler evaluates. */
  canHoldSwitch(definition: Code): boolean;
  /** The text of one function, with whatever it needs around it to be parsed as a file. */
  asFile(definition: string): string;
  switchFor(id: number): Switch;
  /** A byte view of a file, with what it needs in order to use switches. Each line keeps its number. */
  withPrelude(source: string): string;
}

/** The code by which a switched build asks whether one fault is on. */
export interface Switch {
  /** An expression that is true while the fault is on. */
  on: string;
  /** The text before and after a condition, which gives it the value of `changed` while the fault is on. */
  pick(changed: string): [string, string];
}
