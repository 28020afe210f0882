import type { BugType } from "../../../../rewriting/contract.js";
import { isEquals } from "../object-methods.js";
import { child, findKinds, type Node, nameOf, parametersOf, partsIn, replacing, type Splice } from "../syntax.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { misnamings, mistypedHeader } from "./headers.js";
import { markHeader } from "./marking.js";
import { inheritsIdentity, valueClasses } from "./value-classes.js";

export const equalsTypo: BugType = bugType("equals-typo", (source: Source): Slip[] =>
  valueClasses(source).flatMap(({ declaration, equals }) => {
    if (!equals || !inheritsIdentity(source.root, declaration, isEquals)) return [];
    return [
      {
        form: "name",
        at: equals,
        variants: misnamings(source.text, equals, ["equal", "equalTo", "equalsTo", "isEqual"]),
      },
      { form: "overload", at: equals, variants: overloading(source.text, declaration, equals) },
    ];
  }),
);

/** The body stays as it is, so it must cast to the class itself and to nothing else. */
function overloading(text: string, declaration: Node, equals: Node): Splice[][] {
  const name = nameOf(declaration);
  const [parameter] = parametersOf(equals);
  const type = child(parameter, "type");
  const overloads = partsIn(declaration, "body").filter((member) => nameOf(member) === "equals");
  const narrowed = findKinds(equals, "cast_expression", "instanceof_expression")
    .filter((test) => (child(test, "value") ?? child(test, "left"))?.text() === nameOf(parameter))
    .map((test) => (child(test, "type") ?? child(test, "right"))?.text().replace(/<.*/s, ""));
  if (!type || overloads.length > 1 || narrowed.length === 0 || narrowed.some((other) => other !== name)) return [];
  const wildcards = partsIn(declaration, "type_parameters").map(() => "?");
  const own = wildcards.length > 0 ? `${name}<${wildcards.join(", ")}>` : name;
  return [markHeader(text, equals, mistypedHeader(text, equals, replacing(type, own)))];
}
