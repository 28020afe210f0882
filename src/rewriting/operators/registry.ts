import { cachedAccess } from "./cached-access.js";
import { callRerouting } from "./call-rerouting.js";
import { extractAndApply } from "./extract-and-apply.js";
import { helperCall } from "./helper-call.js";
import { intermediateState } from "./intermediate-state.js";
import { localBundling } from "./local-bundling.js";
import { nestedAccess } from "./nested-access.js";
import type { Operator } from "./operator.js";
import { parameterBundling } from "./parameter-bundling.js";
import { pipelineStages } from "./pipeline-stages.js";
import { rareInput } from "./rare-input.js";

export const OPERATORS: Operator[] = [
  helperCall,
  callRerouting,
  extractAndApply,
  parameterBundling,
  localBundling,
  intermediateState,
  cachedAccess,
  nestedAccess,
  pipelineStages,
  rareInput,
];
