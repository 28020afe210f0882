import type { Rewriter } from "../../../rewriting/contract.js";
import { rewriterFor } from "../../../rewriting/rewriter.js";
import { droppedDefaults, extraNullElements } from "./bugs/extra-forms.js";
import { PYTHON_BUG_TYPES } from "./bugs/registry.js";
import { simplerPythonCalls } from "./bugs/simpler-calls.js";
import { readPython } from "./dialect.js";

export const pythonRewriter: Rewriter = rewriterFor({
  read: readPython,
  lacks: [],
  ownBugTypes: PYTHON_BUG_TYPES,
  extraForms: {
    "simpler-call": simplerPythonCalls,
    "null-dereference": droppedDefaults,
    "null-element": extraNullElements,
  },
});
