import type { BugType } from "../../../../rewriting/bugs/bug-type.js";
import { type Mutation, mutation, replaceExpression } from "../../../../rewriting/bugs/mutation.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import { argumentsOf, calleeOf } from "../../../../rewriting/tree/expressions.js";

function replacingOnce(call: Code): Mutation[] {
  const name = calleeOf(call)?.field("property");
  const [pattern] = argumentsOf(call);
  if (!name || !pattern) return [];
  if (name.text === "replaceAll" && pattern.is("String")) {
    return [mutation("replace", name, replaceExpression(call, call.edited(name.replacedBy("replace"))))];
  }
  const flags = pattern.is("regex") ? pattern.field("flags") : undefined;
  if (name.text !== "replace" || !flags?.text.includes("g")) return [];
  const withoutFlag = pattern.edited(flags.replacedBy(flags.text.replace("g", "")));
  return [mutation("flag", pattern, replaceExpression(pattern, withoutFlag))];
}

export const firstMatchOnly: BugType = {
  name: "first-match-only",
  title: "Only the first match replaced",
  category: "api-contract",
  description: "A replacement in a string stops after the first match, where it should cover them all.",
  mutations: ({ root }) => root.all("Call").flatMap(replacingOnce),
};
