import type { Rewriter } from "../../../rewriting/contract.js";
import { rewriterFor } from "../../../rewriting/rewriter.js";
import { mergesInPlace, optionalChains, spareSlots } from "./bugs/extra-forms.js";
import { JAVASCRIPT_BUG_TYPES } from "./bugs/registry.js";
import { simplerJavaScriptCalls } from "./bugs/simpler-calls.js";
import { readJavaScript, readTypeScript } from "./dialect.js";

const shared = {
  lacks: ["equals-typo", "hashcode-typo", "missing-hashcode", "inconsistent-hashcode"],
  ownBugTypes: JAVASCRIPT_BUG_TYPES,
  extraForms: {
    "simpler-call": simplerJavaScriptCalls,
    "null-dereference": optionalChains,
    "null-element": spareSlots,
    "aliased-copy": mergesInPlace,
  },
};

export const javascriptRewriter: Rewriter = rewriterFor({ ...shared, read: readJavaScript });

/** It reads JavaScript too, and writes types only into a file that has some. */
export const typescriptRewriter: Rewriter = rewriterFor({ ...shared, read: readTypeScript });
