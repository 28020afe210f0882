import type { Rewriter } from "../../../rewriting/contract.js";
import { rewriterFor } from "../../../rewriting/rewriter.js";
import { inArrayUpkeep } from "./bugs/array-upkeep.js";
import { blankedOnClear } from "./bugs/clearing.js";
import { builderComparisons, caseBlindEquals, overloadedEquals, superHashes } from "./bugs/equality.js";
import { simplerJavaCalls } from "./bugs/simpler-calls.js";
import { readJava } from "./dialect.js";

export const javaRewriter: Rewriter = rewriterFor({
  read: readJava,
  lacks: ["missing-await", "falsy-check", "wrong-equality", "missing-comparator", "aliased-copy"],
  ownBugTypes: [],
  extraForms: {
    "simpler-call": simplerJavaCalls,
    "identical-comparison": builderComparisons,
    "equals-typo": overloadedEquals,
    "inconsistent-hashcode": (dialect) => [...superHashes(dialect), ...caseBlindEquals(dialect)],
    "null-element": (dialect) => [...blankedOnClear(dialect), ...inArrayUpkeep(dialect)],
  },
});
