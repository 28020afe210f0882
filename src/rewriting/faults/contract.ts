import type { Span, Splice } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import type { FaultDialect, Switch } from "./dialect.js";

/** One way to make a function crash. Each is a file in this folder, and a line in `registry.ts`. */
export interface FaultType {
  name: string;
  /** Whether it applies only to languages whose programs free their own memory. */
  needsManualMemory?: boolean;
  /** Whether it only leaks memory, and so shows only where leaks count as faults. */
  leaks?: boolean;
  /** Every way to put this fault into the body of a function. */
  changes(body: Code, dialect: FaultDialect): Change[];
}

export interface Change {
  /** The code that becomes wrong. */
  at: Code;
  /** The fault as a task has it. */
  splices: Splice[];
  /** The same fault behind a switch. */
  wrappings: SwitchWrapping[];
}

/** Text to put before and after a span of the file. Wrappings nest, so any number of faults fit in one build. */
export interface SwitchWrapping extends Span {
  around(fault: Switch): [string, string];
}

/** It keeps no reference to `span`, which is often a node that would keep its whole tree in memory. */
export function wrapping({ start, end }: Span, around: SwitchWrapping["around"]): SwitchWrapping {
  return { start, end, around };
}

/** Gives a condition the value of `changed` while the fault is on. */
export function picking(condition: Span, changed: string): SwitchWrapping {
  return wrapping(condition, (fault) => fault.pick(changed));
}

/** Skips a statement while the fault is on. */
export function skipping(statement: Span): SwitchWrapping {
  return wrapping(statement, ({ on }) => [`if (!${on}) `, ""]);
}
