import type { BugType } from "../../../../rewriting/bugs/bug-type.js";
import { dropStatement, mutation } from "../../../../rewriting/bugs/mutation.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import { isDescribed } from "../../../../rewriting/tree/comments.js";
import { argumentsOf, calledName, plainAssignment, receiverOf } from "../../../../rewriting/tree/expressions.js";
import { effectOf, loopOf } from "../../../../rewriting/tree/statements.js";
import { builtInCalled } from "../types/inference.js";

const ZERO_VALUE = /^(0|""|false|nil|[\w.]+\{\})$/;

/** Whether an assignment puts a field or a variable back to its zero value, or empties a slice. */
function resets(effect: Code): boolean {
  const assigned = effect.is("Assignment") ? plainAssignment(effect) : undefined;
  if (!assigned) return false;
  const { target, value } = assigned;
  if (value.text === `${target.text}[:0]`) return true;
  // Outside a loop, a variable that is set to zero is just given one of its values.
  const holdsState = target.is("Member") || (target.is("Name") && loopOf(effect) !== undefined);
  return holdsState && ZERO_VALUE.test(value.text);
}

function formOf(effect: Code): string | undefined {
  if (/^(delete|clear)$/.test(builtInCalled(effect))) return "delete";
  const callsReset =
    /^(reset|clear)$/.test(calledName(effect)) && receiverOf(effect) && argumentsOf(effect).length === 0;
  return callsReset || resets(effect) ? "reset" : undefined;
}

export const missedReset: BugType = {
  name: "missed-reset",
  title: "Missed reset",
  category: "value-flow",
  description: "An entry, a field or a buffer is not cleared when it should be, so an old value shows in later work.",
  mutations: ({ root }) =>
    root.all("ExpressionStatement").flatMap((statement) => {
      const effect = effectOf(statement);
      const form = effect && formOf(effect);
      return form && !isDescribed(statement) ? mutation(form, statement, dropStatement(statement)) : [];
    }),
};
