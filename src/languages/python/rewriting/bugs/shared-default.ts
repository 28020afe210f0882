import { variableAt } from "../../../../rewriting/analysis/variables.js";
import type { BugType } from "../../../../rewriting/bugs/bug-type.js";
import { type Change, dropStatement, type Mutation, replaceExpression } from "../../../../rewriting/bugs/mutation.js";
import { nullTest } from "../../../../rewriting/bugs/nulls/tests.js";
import type { Dialect } from "../../../../rewriting/dialect.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import { armsOf, assignment, conditionOf, isNull, operatorOf } from "../../../../rewriting/tree/expressions.js";
import { effectOf, hasAlternative, statementOf, thenOf } from "../../../../rewriting/tree/statements.js";

const EMPTY_COLLECTION = /^(\[\]|\{\}|(list|dict|set)\(\))$/;

/** Code that puts a new collection in the place of None, and what becomes of it once the default is that collection. */
interface Supply {
  collection: string;
  change: Change;
}

/** `if items is None: items = []` */
function supplyInGuard(guard: Code, use: Code): Supply | undefined {
  const [only, ...others] = thenOf(guard);
  const test = nullTest(conditionOf(guard) ?? guard);
  const assigned = assignment(effectOf(only));
  if (!test?.isMissing || test.subject !== use || others.length > 0 || hasAlternative(guard)) return undefined;
  if (assigned?.target.text !== use.text || !EMPTY_COLLECTION.test(assigned.value.text)) return undefined;
  return { collection: assigned.value.text, change: dropStatement(guard) };
}

/** `x = [] if items is None else items`, or `x = items or []` */
function supplyInAssignment(statement: Code, use: Code): Supply | undefined {
  const assigned = assignment(effectOf(statement));
  if (!assigned) return undefined;
  const { target, value } = assigned;
  const choices = operatorOf(value) === "||" ? value.parts : armsOf(value);
  const collection = choices.find(({ text }) => EMPTY_COLLECTION.test(text))?.text;
  if (!collection || !choices.some(({ text }) => text === use.text)) return undefined;
  return {
    collection,
    change: target.text === use.text ? dropStatement(statement) : replaceExpression(value, use.text),
  };
}

function sharingDefault({ scoping }: Dialect, parameter: Code): Mutation[] {
  const value = parameter.field("value");
  const firstUse = variableAt(scoping, parameter.field("name"))?.uses[1]?.code;
  const statement = firstUse && statementOf(firstUse);
  const isInOwnBody = statement?.parent?.parent === parameter.parent?.parent;
  if (!value || !isNull(value) || !firstUse || !statement || !isInOwnBody) return [];

  const supply = statement.is("If") ? supplyInGuard(statement, firstUse) : supplyInAssignment(statement, firstUse);
  if (!supply) return [];
  return [{ form: "default", at: parameter, variants: [[replaceExpression(value, supply.collection), supply.change]] }];
}

export const sharedDefault: BugType = {
  name: "shared-default",
  title: "Shared mutable default",
  category: "value-flow",
  description:
    "A parameter's default value is one collection that all calls share, so what one call adds is there for the next.",
  mutations: (dialect) =>
    dialect.root
      .all("default_parameter", "typed_default_parameter")
      .flatMap((parameter) => sharingDefault(dialect, parameter)),
};
