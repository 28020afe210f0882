import { declaredAt, type Variable, variableAt } from "../../../rewriting/analysis/variables.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { assignment } from "../../../rewriting/tree/expressions.js";
import { shownNodes } from "../../../rewriting/twins/markers.js";
import { declaredType, fieldAt, hasModifier } from "./members.js";
import { isReference, scoping } from "./scoping.js";

// What Java's declaration of a variable says about it.

/** The statement or parameter that declares the variable, and so has its modifiers. */
export function declarationOf(variable: Variable): Code | undefined {
  const holder = declaredAt(variable)?.parent;
  return holder?.is("Declarator") ? holder.parent : holder;
}

export const isFinal = (variable: Variable): boolean => hasModifier(declarationOf(variable), "final");

/** The value that the declaration itself gives. */
export const initializerOf = (variable: Variable): Code | undefined => assignment(declaredAt(variable)?.parent)?.value;

/** Undefined where the source does not spell out one type, as with `var`, a pattern or `catch (A | B e)`. */
export function typeOfVariable(variable: Variable): string | undefined {
  const declaration = declarationOf(variable);
  const declarator = declaredAt(variable)?.parent;
  if (!declaration || !declarator) return undefined;
  if (declaration.is("spread_parameter")) return `${declaration.part("Type")?.text}[]`;
  if (declaration.is("catch_formal_parameter")) {
    const caught = declaration.part("catch_type");
    return caught?.parts.length === 1 ? caught.text : undefined;
  }
  if (!declaration.field("type")) return undefined;
  const type = declaredType(declaration, declarator);
  return type === "var" ? undefined : type;
}

/** The compiler folds a constant into its uses. That decides case labels, narrowing and the type of a ternary. */
export function isCompileTimeConstant(variable: Variable): boolean {
  const value = initializerOf(variable);
  const hasConstantType = /^([a-z]+|String)$/.test(typeOfVariable(variable) ?? "");
  if (!value || !isFinal(variable) || !hasConstantType || value.has("Call", "New", "Subscript", "this")) return false;
  return value.all("Name").every((name) => {
    const other = variableAt(scoping, name);
    return other ? other !== variable && isCompileTimeConstant(other) : /^[A-Z]/.test(name.text);
  });
}

/** Whether an expression has a name whose value can vary. Without one, it may be a compile-time constant. */
export function varies(expression: Code): boolean {
  return shownNodes(expression).some((code) => {
    if (!code.is("Name")) return code.is("Call", "New", "this");
    const variable = variableAt(scoping, code);
    if (variable) return !isCompileTimeConstant(variable);
    const isConstantField = /\bfinal ([a-z]+|String) \w+ =/.test(fieldAt(code)?.declaration.text ?? "");
    return isReference(code) && /^_?[a-z]/.test(code.text) && !isConstantField;
  });
}
