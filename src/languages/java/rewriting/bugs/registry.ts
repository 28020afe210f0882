import type { BugType } from "../../../../rewriting/contract.js";
import { equalsTypo } from "./equals-typo.js";
import { guardInversion } from "./guard-inversion.js";
import { hashcodeTypo } from "./hashcode-typo.js";
import { identicalComparison } from "./identical-comparison.js";
import { inconsistentHashcode } from "./inconsistent-hashcode.js";
import { misroutedElement } from "./misrouted-element.js";
import { missingHashcode } from "./missing-hashcode.js";
import { nullDereference } from "./null-dereference.js";
import { nullElement } from "./null-element.js";
import { skippedCounter } from "./skipped-counter.js";

export const BUG_TYPES: BugType[] = [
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
];
