import type { Mistake } from "../../../../rewriting/scripting/bugs/mistake.js";
import { firstMatchOnly } from "./first-match-only.js";
import { inheritedProperty } from "./inherited-property.js";

export const JAVASCRIPT_MISTAKES: Mistake[] = [firstMatchOnly, inheritedProperty];
