import type { BugType } from "../../../../rewriting/contract.js";
import { FIXED_ONLY, FOCUS } from "../dual.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { annotating } from "./marking.js";
import { valueClasses } from "./value-classes.js";
import { orphansVariable } from "./variables.js";

export const missingHashcode: BugType = bugType("missing-hashcode", (source: Source): Slip[] =>
  valueClasses(source).flatMap(({ equals, hashCode }) => {
    // A field that caches the hash would have to stay, because the twins must have the same fields.
    if (!equals || !hashCode || orphansVariable([hashCode])) return [];
    const marks = [annotating(source.text, hashCode, FIXED_ONLY), annotating(source.text, equals, FOCUS)];
    return [{ form: "removed", at: hashCode, variants: [marks] }];
  }),
);
