import type { Grammar, Node, Splice } from "../syntax.js";

/** The calls by which a switched build asks whether one fault is on. */
export interface Switch {
  on: string;
  /** The text before and after a condition, which is `changed` while the fault is on. */
  pick(changed: string): [string, string];
}

/** Text to put around a stretch of the file. Wrappings nest, so any number of faults fit in one build. */
export interface Wrapping {
  start: number;
  end: number;
  around(fault: Switch): [string, string];
}

export interface Change {
  at: Node;
  /** The fault as a task has it. */
  splices: Splice[];
  /** The same fault behind a switch. */
  wrappings: Wrapping[];
}

export interface FaultType {
  name: string;
  grammars: Grammar[];
  /** It shows only where leaks count. */
  leaks?: boolean;
  /** `body` is a function's, and `text` is the whole file. */
  changes(body: Node, text: string): Change[];
}
