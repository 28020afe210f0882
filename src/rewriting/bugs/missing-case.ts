import type { BugType } from "./bug-type.js";
import { forgottenItems, forgottenOperands, forgottenSizes } from "./cases/alternatives.js";
import { forgottenBranches, forgottenCases } from "./cases/branches.js";
import { forgottenArms, forgottenConditions, forgottenFallbacks, forgottenWays } from "./cases/choices.js";
import { forgottenChecks, forgottenHandlers, forgottenIfs } from "./cases/special-cases.js";

const FORMS = [
  forgottenIfs,
  forgottenHandlers,
  forgottenBranches,
  forgottenCases,
  forgottenOperands,
  forgottenItems,
  forgottenArms,
  forgottenFallbacks,
  forgottenConditions,
  forgottenWays,
  forgottenChecks,
  forgottenSizes,
];

export const missingCase: BugType = {
  name: "missing-case",
  title: "Unhandled case",
  category: "logic",
  isOmission: true,
  description: "The code is right for most inputs, and lacks the handling that one sort of input needs.",
  weight: 16,
  mutations: (dialect) => FORMS.flatMap((form) => form(dialect)),
};
