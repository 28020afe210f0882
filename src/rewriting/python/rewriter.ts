import type { Rewriter } from "../contract.js";
import { depthCheck } from "../depth.js";
import { rewriterFor } from "../scripting/rewriter.js";
import { parseAs } from "../syntax.js";
import { PYTHON_MISTAKES } from "./bugs/registry.js";
import { python } from "./dialect.js";

const isTooDeep = depthCheck((text) => parseAs("python", text), "elif_clause");

export const pythonRewriter: Rewriter = rewriterFor(python, PYTHON_MISTAKES, isTooDeep);
