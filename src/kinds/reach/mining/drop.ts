import { Drop } from "../../making/drop.js";

type Reason =
  | "excluded"
  | "function-full"
  | "in-harness"
  | "startup-code"
  | "no-counter"
  | "seed-takes"
  | "file-takes"
  | "test-takes"
  | "guess-takes"
  | "unquotable"
  | "overlaps"
  | "unstable-reference"
  | "deep-stack"
  | "no-reference";

/** The `detail` is a phrase about the direction, such as "in the harness". */
export class ReachDrop extends Drop<Reason> {}
