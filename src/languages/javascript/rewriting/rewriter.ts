import type { Rewriter } from "../../../rewriting/contract.js";
import { depthCheck } from "../../../rewriting/depth.js";
import { rewriterFor } from "../../../rewriting/scripting/rewriter.js";
import { parseAs, type ScriptGrammar } from "../../../rewriting/syntax.js";
import { JAVASCRIPT_MISTAKES } from "./bugs/registry.js";
import { javascript, typescript } from "./dialect.js";

const depthIn = (grammar: ScriptGrammar): Rewriter["isTooDeep"] => depthCheck((text) => parseAs(grammar, text));
const asTyped = depthIn("TypeScript");
const asTagged = depthIn("Tsx");

export const javascriptRewriter: Rewriter = rewriterFor(javascript, JAVASCRIPT_MISTAKES, depthIn("JavaScript"));

/** It reads JavaScript too, and writes types only into a file that has some. */
export const typescriptRewriter: Rewriter = rewriterFor(
  typescript,
  JAVASCRIPT_MISTAKES,
  (text) => asTyped(text) || asTagged(text),
);
