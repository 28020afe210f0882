import type { Target } from "../core/target.js";
import { BranchmarkError } from "../support/errors.js";

/** The target's language, as `rewriting/faults` names its grammars. */
export function compiled({ name, language }: Target): { language: "c" | "cpp" | "java" } {
  if (language === "c" || language === "cpp" || language === "java") return { language };
  throw new BranchmarkError(`${name} is in ${language}, which has no grammar for faults.`);
}
