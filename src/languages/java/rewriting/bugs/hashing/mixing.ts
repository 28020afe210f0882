import {
  argumentsOf,
  edited,
  endOf,
  findKinds,
  isKind,
  type Node,
  operatorOf,
  parts,
  replacing,
  type Splice,
} from "../../syntax.js";
import { sides } from "../conditions.js";
import { markExpression, markStatements, standsAlone } from "../marking.js";
import { assignment, expressionOf } from "../statements.js";
import { fitsWidth, imports } from "../style.js";
import { isConstant, type Variable, variableOf } from "../variables.js";

/** How a `hashCode` in this file would turn the field into an `int`. */
export function hashOf(text: string, { name, type }: Variable): string | undefined {
  if (["int", "short", "char", "byte"].includes(type)) return name;
  if (type === "boolean") return `(${name} ? 1 : 0)`;
  if (type === "long") return `(int) ${name}`;
  if (type === "float") return `Float.floatToIntBits(${name})`;
  if (type === "double") return `Double.valueOf(${name}).hashCode()`;
  if (type.endsWith("]")) return imports(text, "Arrays") ? `Arrays.hashCode(${name})` : undefined;
  return imports(text, "Objects") ? `Objects.hashCode(${name})` : `(${name} == null ? 0 : ${name}.hashCode())`;
}

/** Adds `term` to the hash in the manner of the method. `value` is what to add to a call of `Objects.hash`. */
export function mixing(text: string, hashCode: Node, term: string, value: string = term): Splice[][] {
  const step = findKinds(hashCode, "expression_statement").findLast(
    (statement) => isKind(statement.parent()?.parent(), "method_declaration") && termOf(statement),
  );
  const last = step && termOf(step);
  if (step && last && standsAlone(text, step)) {
    return [markStatements(text, step, step, step.text(), edited(step, replacing(last, term)))];
  }
  const returned = findKinds(hashCode, "return_statement").flatMap(parts).at(-1);
  if (!returned || isConstant(returned) || isCache(returned)) return [];
  const mixed = withTerm(returned, term, value);
  const keepsAlignment = !mixed.includes("\n") || !mixed.startsWith("31 * ");
  return keepsAlignment && fitsWidth(text, returned, mixed) ? [markExpression(returned, mixed)] : [];
}

/** `x` of `result = 31 * result + x;`. */
function termOf(statement: Node): Node | undefined {
  const step = assignment(expressionOf(statement));
  if (!step || operatorOf(step.value) !== "+") return undefined;
  const [scaled, term] = sides(step.value);
  const factors = operatorOf(scaled) === "*" ? sides(scaled) : [];
  return factors.some((factor) => factor.text() === step.target.text()) ? term : undefined;
}

function isCache(returned: Node): boolean {
  const variable = variableOf(returned);
  const field = variable?.value ? variableOf(variable.value) : variable;
  return field?.isField === true && /hash/i.test(field.name);
}

function withTerm(hash: Node, term: string, value: string): string {
  const last = /^Objects\.hash\(/.test(hash.text()) ? argumentsOf(hash).at(-1) : undefined;
  if (last) return edited(hash, { start: endOf(last), end: endOf(last), text: `, ${value}` });
  const operator = isKind(hash, "binary_expression") ? operatorOf(hash) : "";
  if (["^", "+"].includes(operator)) return `${hash.text()} ${operator} ${term}`;
  const isLoose = isKind(hash, "binary_expression", "ternary_expression", "assignment_expression");
  return `31 * ${isLoose ? `(${hash.text()})` : hash.text()} + ${term}`;
}
