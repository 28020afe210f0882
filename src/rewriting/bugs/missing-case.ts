import type { BugType } from "./bug-type.js";
import { forgottenItems, forgottenOperands } from "./cases/alternatives.js";
import { forgottenBranches, forgottenCases } from "./cases/branches.js";
import { forgottenHandlers, forgottenIfs } from "./cases/special-cases.js";

const FORMS = [forgottenIfs, forgottenHandlers, forgottenBranches, forgottenCases, forgottenOperands, forgottenItems];

export const missingCase: BugType = {
  name: "missing-case",
  title: "Unhandled case",
  category: "logic",
  description: "The code is right for most inputs, and lacks the handling that one sort of input needs.",
  weight: 16,
  mutations: (dialect) => FORMS.flatMap((form) => form(dialect)),
};
