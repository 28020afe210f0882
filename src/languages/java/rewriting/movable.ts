import { leaves } from "../../../rewriting/analysis/flow.js";
import { declaredAt, usesIn, type Variable, variableAt } from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import { covers, type Splice } from "../../../rewriting/text/splices.js";
import { between, type Code } from "../../../rewriting/tree/code.js";
import { changedBy, plainAssignment, unwrapped } from "../../../rewriting/tree/expressions.js";
import { CLOSURES, functionOf } from "../../../rewriting/tree/functions.js";
import { typeParametersOf, typeVariable } from "./generics.js";
import { declarationOf, initializerOf, isCompileTimeConstant, typeOfVariable, varies } from "./locals.js";
import { fieldAt, hasModifier, isInInterface, returnType } from "./members.js";
import { isReference, scoping } from "./scoping.js";
import { bindsPattern, expectedType, isBoxed, isPrimitive, JAVA_TYPES, typeOf } from "./types.js";

// Java's own reasons why code cannot move. The engine has checked the reasons that all languages share.

const FIRST_LEVEL_WITH_PRIVATE_INTERFACE_METHODS = 9;

/** Whether code here runs as a part of the method itself, once `this` exists. */
function isInOpenCode(code: Code, method: Code): boolean {
  return !between(code, method).some((outer) => outer.is(...CLOSURES, "Preamble", "assert_statement"));
}

/** Only a constructor may do that. */
function setsFinalField(code: Code): boolean {
  const target = changedBy(code);
  return target !== undefined && hasModifier(fieldAt(unwrapped(target))?.declaration, "final");
}

function canCrossEdge(variable: Variable, cut: Cut): boolean {
  // A caught exception that is thrown again has the types that its `try` can throw. A parameter's type would widen those.
  const isCaughtException = declarationOf(variable)?.is("catch_formal_parameter");
  const isRethrown = isCaughtException && usesIn(variable, cut).some(({ code }) => code.parent?.is("Throw"));
  return typeOfVariable(variable) !== undefined && !isCompileTimeConstant(variable) && !isRethrown;
}

function canBeValueOfCall(cut: Cut, method: Code): boolean {
  const [code] = cut.nodes;
  const type = JAVA_TYPES.ofResult(cut);
  if (!type || !varies(code) || bindsPattern(code)) return false;
  // As an argument, a generic call could be inferred to fit another overload.
  const isInferred = typeParametersOf(method).map(typeVariable).includes(type);
  return !isInferred || expectedType(code) !== undefined;
}

/** A method with a result must still end in a `return` or a `throw`, and one without cannot return a call. */
function keepsEnding(cut: Cut, method: Code): boolean {
  if (!cut.endsFunction) return true;
  const hasResult = returnType(method) !== "void";
  // After a `throw`, a blank final field needs no value. After a call it would.
  const throwsInConstructor = method.is("constructor_declaration") && cut.nodes.some(leaves);
  return hasResult === (cut.form === "return") && !throwsInConstructor;
}

export function canLeaveMethod(cut: Cut, method: Code, level: number): boolean {
  if (isInInterface(method) && level < FIRST_LEVEL_WITH_PRIVATE_INTERFACE_METHODS) return false;
  const nodes = cut.nodes.flatMap((node) => node.all());
  const yieldsOut = (code: Code): boolean => code.is("yield_statement") && !covers(cut, code.enclosing("Switch"));
  if (!isInOpenCode(cut.nodes[0], method) || nodes.some(setsFinalField) || nodes.some(yieldsOut)) return false;
  if (![...cut.inputs, ...cut.outputs, ...cut.scratch].every((variable) => canCrossEdge(variable, cut))) return false;
  return cut.form === "value" ? canBeValueOfCall(cut, method) : keepsEnding(cut, method);
}

/** Whether the variable would mean the same as a field of an object. */
function canBecomeField(variable: Variable): boolean {
  const type = typeOfVariable(variable);
  // `byte b = 1` narrows its constant, and an argument of a constructor is not narrowed.
  const isNarrowedConstant = /^(byte|short|char)$/i.test(type ?? "") && typeOf(initializerOf(variable)) === "int";
  const isSpecial = declarationOf(variable)?.is("catch_formal_parameter", "resource") ?? true;
  return type !== undefined && !isNarrowedConstant && !isSpecial && !isCompileTimeConstant(variable);
}

export function redirect(use: Code, expression: string): Splice | undefined {
  const variable = variableAt(scoping, use);
  const method = functionOf(use);
  if (!variable || !method || use === declaredAt(variable) || !canBecomeField(variable)) return undefined;
  const isInSameMethod = covers(method, variable.scope);
  return isInSameMethod && isInOpenCode(use, method) && !use.parent?.is("resource")
    ? use.replacedBy(expression)
    : undefined;
}

export function canReadLater(name: Code): boolean {
  if (!isReference(name) || plainAssignment(name.parent)?.target === name) return true;
  const type = typeOf(name);
  // An operand is unboxed, or turned into text, before the next one is evaluated.
  const isConverted = name.parent?.is("Binary") ? !isPrimitive(type) && type !== "String" : isBoxed(type);
  if (isConverted) return false;
  if (variableAt(scoping, name)) return true;
  const field = fieldAt(name);
  return field ? hasModifier(field.declaration, "final") : /^[A-Z]/.test(name.text);
}
