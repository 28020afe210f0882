import type { Rewriter } from "../../../rewriting/contract.js";
import { depthCheck } from "../../../rewriting/depth.js";
import { rewriterFor } from "../../../rewriting/scripting/rewriter.js";
import { parseAs } from "../../../rewriting/syntax.js";
import { PYTHON_MISTAKES } from "./bugs/registry.js";
import { python } from "./dialect.js";

const isTooDeep = depthCheck((text) => parseAs("python", text), "elif_clause");

export const pythonRewriter: Rewriter = rewriterFor(python, PYTHON_MISTAKES, isTooDeep);
