import type { Dialect } from "../dialect.js";
import type { Code } from "../tree/code.js";
import { calledName, isConstant, isLiteral, isNull, measured, operatorOf, signOf } from "../tree/expressions.js";
import type { BugType } from "./bug-type.js";
import { withOperator } from "./editing/conditions.js";
import { type Mutation, mutation, replaceExpression } from "./mutation.js";

/** Whether the two kinds of equality can give different answers, and both look like code that somebody would write. */
function canDiffer({ library }: Dialect, comparison: Code): boolean {
  // Sizes and the names of types compare alike either way.
  const isPlain = (side: Code): boolean => signOf(side) === "typeof" || calledName(side) === "type" || !!measured(side);
  if (comparison.parts.some(isPlain)) return false;
  // Where strict equality means identity, nobody uses it with a literal.
  if (library.strictEqualityIsIdentity) return !comparison.parts.some(isLiteral);
  const isConvertible = (side: Code): boolean => isNull(side) || /^(0|true|false|''|"")$/.test(side.text);
  return comparison.parts.every((side) => !isConstant(side) || isConvertible(side));
}

function otherEquality(dialect: Dialect, code: Code): Mutation[] {
  const operator = operatorOf(code);
  if (!/^[=!]==?$/.test(operator) || !canDiffer(dialect, code)) return [];
  if (code.parts.some(isNull) && dialect.types.narrows(code)) return [];
  const isStrict = operator.length === 3;
  const buggy = withOperator(code, isStrict ? operator.slice(0, 2) : `${operator}=`);
  return [mutation(isStrict ? "looser" : "stricter", code, replaceExpression(code, buggy))];
}

export const wrongEquality: BugType = {
  name: "wrong-equality",
  title: "Wrong kind of equality",
  likelyForms: [],
  category: "api-contract",
  description:
    "Two values are compared with the language's other equality operator, so some pairs get the wrong answer.",
  mutations: (dialect) => dialect.root.all("Binary").flatMap((code) => otherEquality(dialect, code)),
};
