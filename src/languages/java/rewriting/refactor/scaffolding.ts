import { sum } from "../../../../support/collections.js";
import { type Code, isLiteral } from "./code.js";
import { shown, shownNodes } from "./marker.js";
import { fieldsOf, findType, isOwnCall, ownCallee } from "./members.js";
import { erased, typeOf } from "./types.js";
import { type Variable, variableAt } from "./variables.js";

// Operators keep no record of what they added, so they know it by its shape. Rewriting it again, as in a cache of a
// list of a bundle, is what makes a long chain look generated.

const CONTAINER =
  /^(\{ \w+(, \w+)? \}$|(Arrays|Collections)\.(<.*>)?(asList|singletonList)\(\w+(,\s+\w+)?\)$|new AbstractMap\.Simple)/;
const WORK =
  /^(binary|ternary|instanceof|cast|update|array_creation|switch|lambda)_expression$|^(if|throw|for|enhanced_for|while|do|try\w*)_statement$/;

export function isCarrier(type: string | undefined, from: Code): boolean {
  const declaration = type ? findType(erased(type), from) : undefined;
  return !!declaration && declaration.has("private") && declaration.has("final");
}

/** Whether a carrier has another in it already. */
export function isNest(type: string, from: Code): boolean {
  const body = isCarrier(type, from) ? findType(erased(type), from)?.field("body") : undefined;
  return !!body && fieldsOf(body).some((field) => isCarrier(field.type, from));
}

export function isScaffold({ type, declaration, initializer }: Variable): boolean {
  return isCarrier(type, declaration) || CONTAINER.test(initializer?.text ?? "");
}

/** Whether the code only names a value, perhaps through a carrier or container. */
export function isPath(code: Code): boolean {
  if (code.is("identifier", "this") || isLiteral(code)) return true;
  if (code.is("field_access")) return code.parts.every(isPath);
  const [owner] = code.parts;
  if (!owner || !code.is("array_access", "method_invocation") || (code.is("method_invocation") && isOwnCall(code)))
    return false;
  const variable = owner.is("identifier") ? variableAt(owner) : undefined;
  return variable ? isScaffold(variable) : isCarrier(typeOf(owner), code);
}

export function makesScaffold(code: Code): boolean {
  return (
    CONTAINER.test(code.text) || (code.is("object_creation_expression") && isCarrier(code.field("type")?.text, code))
  );
}

function workIn(code: Code): number {
  if (WORK.test(code.kind)) return 1;
  if (code.is("assignment_expression")) return code.operator === "=" ? 0.4 : 1;
  if (!code.is("method_invocation", "object_creation_expression", "array_access")) return 0;
  if (isPath(code) || makesScaffold(code)) return 0;
  if (
    !code.is("method_invocation") ||
    !isOwnCall(code) ||
    !code.arguments.map(shown).every((given) => isPath(given) || makesScaffold(given))
  )
    return 1;
  return ownCallee(code)?.has("private") ? 0.3 : 0.6;
}

/** About the number of operations in the code, where passing values along counts for little or nothing. */
export function work(nodes: Code[]): number {
  return sum(nodes.flatMap(shownNodes).map((code) => workIn(code)));
}

/** Whether a method with only this code would do no more than pass on or hand back what it is given. */
export const isIdle = (nodes: Code[]): boolean => work(nodes) < 1;
