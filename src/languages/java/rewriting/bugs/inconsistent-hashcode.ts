import type { BugType } from "../../../../rewriting/contract.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { caseBlindEquals, uncomparedFields } from "./hashing/looser-equals.js";
import { caseSensitiveHashes, extraFields, identityHashes, superHash } from "./hashing/stricter-hash.js";
import { valueClasses } from "./value-classes.js";

const FORMS = [extraFields, superHash, identityHashes, caseSensitiveHashes, uncomparedFields, caseBlindEquals];

export const inconsistentHashcode: BugType = bugType("inconsistent-hashcode", (source: Source): Slip[] =>
  valueClasses(source).flatMap(({ declaration, equals, hashCode }) =>
    equals && hashCode ? FORMS.flatMap((form) => form(source, { declaration, equals, hashCode })) : [],
  ),
);
