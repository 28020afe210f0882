import { aliasedCopy } from "./aliased-copy.js";
import type { BugType } from "./bug-type.js";
import { equalsTypo } from "./equals-typo.js";
import { falsyCheck } from "./falsy-check.js";
import { guardInversion } from "./guard-inversion.js";
import { hashcodeTypo } from "./hashcode-typo.js";
import { identicalComparison } from "./identical-comparison.js";
import { inconsistentHashcode } from "./inconsistent-hashcode.js";
import { misroutedElement } from "./misrouted-element.js";
import { missedUpdate } from "./missed-update.js";
import { missingArgument } from "./missing-argument.js";
import { missingAwait } from "./missing-await.js";
import { missingCase } from "./missing-case.js";
import { missingComparator } from "./missing-comparator.js";
import { missingHashcode } from "./missing-hashcode.js";
import { narrowPattern } from "./narrow-pattern.js";
import { nullDereference } from "./null-dereference.js";
import { nullElement } from "./null-element.js";
import { rawValue } from "./raw-value.js";
import { simplerCall } from "./simpler-call.js";
import { skippedCounter } from "./skipped-counter.js";
import { staleState } from "./stale-state.js";
import { wrongEquality } from "./wrong-equality.js";

/** The bug types that are written once, for every language. A language may add its own, and may lack some of these. */
export const SHARED_BUG_TYPES: BugType[] = [
  identicalComparison,
  equalsTypo,
  hashcodeTypo,
  missingHashcode,
  inconsistentHashcode,
  nullDereference,
  nullElement,
  guardInversion,
  skippedCounter,
  misroutedElement,
  missingAwait,
  falsyCheck,
  wrongEquality,
  missingComparator,
  aliasedCopy,
  missingCase,
  rawValue,
  missedUpdate,
  staleState,
  missingArgument,
  simplerCall,
  narrowPattern,
];
