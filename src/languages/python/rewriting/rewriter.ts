import type { Rewriter } from "../../../rewriting/contract.js";
import { rewriterFor } from "../../../rewriting/rewriter.js";
import { droppedDefaults, extraNullElements } from "./bugs/extra-forms.js";
import { PYTHON_BUG_TYPES } from "./bugs/registry.js";
import { readPython } from "./dialect.js";

export const pythonRewriter: Rewriter = rewriterFor({
  read: readPython,
  lacks: [],
  ownBugTypes: PYTHON_BUG_TYPES,
  extraForms: { "null-dereference": droppedDefaults, "null-element": extraNullElements },
});
