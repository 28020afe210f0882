import type { BugType } from "../../../../rewriting/contract.js";
import { findKinds } from "../syntax.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { nullCheck } from "./conditions.js";
import { chainSlips, ternarySlips } from "./nulls/expression-guards.js";
import { exitSlips, loopSlips, wrapperSlips } from "./nulls/statement-guards.js";
import { hasSideEffect } from "./variables.js";

const FORMS = [chainSlips, ternarySlips, exitSlips, wrapperSlips, loopSlips];

export const nullDereference: BugType = bugType("null-dereference", ({ text, root }: Source): Slip[] =>
  findKinds(root, "null_literal").flatMap((literal) => {
    const test = literal.parent();
    const check = test && nullCheck(test);
    if (!test || !check || hasSideEffect(test)) return [];
    return FORMS.flatMap((form) => form(text, { ...check, test }));
  }),
);
