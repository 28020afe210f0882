import type { Code } from "../../../../rewriting/code.js";
import { nullTest } from "../../../../rewriting/scripting/bugs/conditions.js";
import { type Change, drop, type Mistake, swap } from "../../../../rewriting/scripting/bugs/mistake.js";
import {
  alternativesOf,
  armsOf,
  assignment,
  binary,
  conditionOf,
  effectOf,
  functionOf,
  statementOf,
  statementsOf,
  TERNARIES,
} from "../../../../rewriting/scripting/shapes.js";
import { variableAt } from "../../../../rewriting/scripting/variables.js";

const FRESH = /^(\[\]|\{\}|(list|dict|set)\(\))$/;

export const sharedDefault: Mistake = {
  name: "shared-default",
  slips: ({ root, scoping }) =>
    root.all("default_parameter", "typed_default_parameter").flatMap((parameter) => {
      const [name, value] = [parameter.field("name"), parameter.field("value")];
      const firstUse = variableAt(scoping, name)?.uses[1]?.code;
      if (!name || !value?.is("none") || !firstUse || functionOf(firstUse) !== parameter.parent?.parent) return [];
      const found = supplyOf(firstUse);
      return found ? { form: "default", at: parameter, variants: [[swap(value, found.fresh), found.change]] } : [];
    }),
};

/** The code that puts a new collection in the place of None, and what it becomes once the default is that collection. */
function supplyOf(use: Code): { fresh: string; change: Change } | undefined {
  const statement = statementOf(use);
  if (!statement || statement.parent?.parent !== functionOf(use)) return undefined;
  if (statement.is("if_statement")) {
    const [only, ...others] = statementsOf(statement.field("consequence"));
    const [test, made] = [nullTest(conditionOf(statement) ?? statement), assignment(effectOf(only))];
    const isSupply =
      test?.isMissing && test.subject === use && made?.target.text === use.text && FRESH.test(made.value.text);
    return isSupply && others.length === 0 && alternativesOf(statement).length === 0
      ? { fresh: made.value.text, change: drop(statement) }
      : undefined;
  }
  const made = assignment(effectOf(statement));
  const arms = made?.value.is(...TERNARIES)
    ? armsOf(made.value)
    : binary(made?.value)?.operator === "||"
      ? (made?.value.parts ?? [])
      : [];
  const fresh = arms.find(({ text }) => FRESH.test(text))?.text;
  if (!made || !fresh || !arms.some(({ text }) => text === use.text)) return undefined;
  return { fresh, change: made.target.text === use.text ? drop(statement) : swap(made.value, use.text) };
}
