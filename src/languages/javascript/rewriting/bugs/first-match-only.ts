import { edited } from "../../../../rewriting/scripting/bugs/conditions.js";
import { type Mistake, slip, swap } from "../../../../rewriting/scripting/bugs/mistake.js";
import { argumentsOf, calleeOf, STRINGS } from "../../../../rewriting/scripting/shapes.js";

export const firstMatchOnly: Mistake = {
  name: "first-match-only",
  slips: ({ root }) =>
    root.all("call_expression").flatMap((call) => {
      const [name, [pattern]] = [calleeOf(call)?.field("property"), argumentsOf(call)];
      const flags = pattern?.is("regex") ? pattern.field("flags") : undefined;
      if (name?.text === "replaceAll" && pattern?.is(...STRINGS))
        return slip("replace", name, swap(call, edited(call, name, "replace")));
      if (name?.text !== "replace" || !pattern || !flags?.text.includes("g")) return [];
      return slip("flag", pattern, swap(pattern, edited(pattern, flags, flags.text.replace("g", ""))));
    }),
};
