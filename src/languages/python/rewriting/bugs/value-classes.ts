import type { Code } from "../../../../rewriting/code.js";
import { statementsOf } from "../../../../rewriting/scripting/shapes.js";

export interface ValueClass {
  owner: Code;
  equals: Code | undefined;
  hash: Code | undefined;
}

export const methodOf = (owner: Code, name: string): Code | undefined =>
  statementsOf(owner.field("body")).find((member) => member.is("function_definition") && member.name === name);

/** The classes of a file, with those of the two methods that nothing in the class refers to by name. */
export function valueClasses(root: Code): ValueClass[] {
  return root.all("class_definition").map((owner) => {
    const lone = (name: string): Code | undefined =>
      owner.all("identifier").filter((code) => code.text === name && !code.fills("attribute")).length === 1
        ? methodOf(owner, name)
        : undefined;
    return { owner, equals: lone("__eq__"), hash: lone("__hash__") };
  });
}

/** The attributes of `self` that some code reads or writes. */
export const stateIn = (code: Code | undefined): string[] =>
  (code?.all("attribute") ?? []).flatMap((each) =>
    each.parts[0]?.text === "self" && !each.fills("function") ? each.text : [],
  );
