import type { BugType } from "../../../../rewriting/bugs/bug-type.js";
import { ignoredError } from "./ignored-error.js";

/** The bug types that only Go has. */
export const GO_BUG_TYPES: BugType[] = [ignoredError];
