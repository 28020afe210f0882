import type { NativeTarget } from "../../../core/target.js";
import type { Variant } from "../../../targets/variants.js";

export interface FuzzSettings {
  target: NativeTarget;
  seed: number;
  hasDictionary: boolean;
}

/**
 * A fuzzing engine. In its sandbox the build is at `/out`, the inputs to start from are in `/start`, the
 * dictionary is `/dictionary`, and it writes to `/fuzz`. It runs until it is killed or the target stops it.
 */
export interface Fuzzer {
  name: string;
  variant: Variant;
  command(settings: FuzzSettings): { argv: string[]; env?: Record<string, string> };
  /** The folder under `/fuzz` where it keeps inputs with new coverage. */
  corpus: string;
  /** Whether a file there is complete and the fuzzer's own. */
  isFind(name: string, bytes: Buffer): boolean;
  /** The start of the names, in `/fuzz`, of inputs that stopped it. */
  faultPrefix?: string;
}
