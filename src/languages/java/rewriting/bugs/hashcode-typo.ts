import type { BugType } from "../../../../rewriting/contract.js";
import { isHashCode } from "../object-methods.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { misnamings } from "./headers.js";
import { inheritsIdentity, valueClasses } from "./value-classes.js";

const NAMES = ["hashcode", "getHashCode", "hasCode"];

export const hashcodeTypo: BugType = bugType("hashcode-typo", (source: Source): Slip[] =>
  valueClasses(source).flatMap(({ declaration, hashCode }) =>
    hashCode && inheritsIdentity(source.root, declaration, isHashCode)
      ? [{ form: "name", at: hashCode, variants: misnamings(source.text, hashCode, NAMES) }]
      : [],
  ),
);
