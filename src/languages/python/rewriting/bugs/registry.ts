import type { BugType } from "../../../../rewriting/bugs/bug-type.js";
import { exhaustedIterator } from "./exhausted-iterator.js";
import { sharedDefault } from "./shared-default.js";

/** The bug types that only Python has. */
export const PYTHON_BUG_TYPES: BugType[] = [sharedDefault, exhaustedIterator];
