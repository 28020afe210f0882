import type { Branch } from "./branches.js";
import type { Instantiation } from "./regions.js";
import type { FunctionSite } from "./sites.js";

export interface SourceFunction {
  site: FunctionSite;
  /** The function was entered exactly when one of these counters is above zero. */
  entries: number[];
  instantiations: Instantiation[];
  branches(): Branch[];
}

/** What the counters of a coverage build mean in its source. */
export interface ProgramMap {
  counterCount: number;
  instantiations: Instantiation[];
  /** By `functionKey`. */
  functions: Map<string, SourceFunction>;
  /** Takes a frame as the executor reports it. */
  functionAt(frame: number): SourceFunction | undefined;
}
