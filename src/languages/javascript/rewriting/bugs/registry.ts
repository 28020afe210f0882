import type { BugType } from "../../../../rewriting/bugs/bug-type.js";
import { firstMatchOnly } from "./first-match-only.js";
import { inheritedProperty } from "./inherited-property.js";

/** The bug types that only JavaScript and TypeScript have. */
export const JAVASCRIPT_BUG_TYPES: BugType[] = [firstMatchOnly, inheritedProperty];
