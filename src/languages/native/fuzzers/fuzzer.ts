import type { Engine } from "../../../execution/fuzzing.js";
import type { Variant } from "../build/variants.js";
import type { NativeTarget } from "../definition.js";

export interface FuzzSettings {
  target: NativeTarget;
  seed: number;
  hasDictionary: boolean;
}

/** An engine for C and C++. In its sandbox the build is at `/out`. */
export interface NativeEngine extends Engine {
  variant: Variant;
  command(settings: FuzzSettings): { argv: string[]; env?: Record<string, string> };
}
