import type { Mistake } from "../../../../rewriting/scripting/bugs/mistake.js";
import { equalsTypo } from "./equals-typo.js";
import { exhaustedIterator } from "./exhausted-iterator.js";
import { hashcodeTypo } from "./hashcode-typo.js";
import { inconsistentHashcode } from "./inconsistent-hashcode.js";
import { missingHashcode } from "./missing-hashcode.js";
import { sharedDefault } from "./shared-default.js";

export const PYTHON_MISTAKES: Mistake[] = [
  equalsTypo,
  hashcodeTypo,
  missingHashcode,
  inconsistentHashcode,
  sharedDefault,
  exhaustedIterator,
];
