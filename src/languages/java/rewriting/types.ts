import { variableAt } from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import type { Types } from "../../../rewriting/dialect.js";
import type { Code } from "../../../rewriting/tree/code.js";
import {
  argumentsOf,
  armsOf,
  calledPath,
  indexOf,
  isComparison,
  isLogical,
  isSelf,
  lastName,
  negated,
  operatorOf,
  ownerOf,
  plainAssignment,
  receiverOf,
  unwrapped,
} from "../../../rewriting/tree/expressions.js";
import { functionOf } from "../../../rewriting/tree/functions.js";
import { asMarker } from "../../../rewriting/twins/markers.js";
import { angled, typeParametersOf, typeVariable } from "./generics.js";
import { jdkResult } from "./jdk.js";
import { typeOfVariable } from "./locals.js";
import {
  bodiesAround,
  calledIn,
  fieldsOf,
  findClass,
  findField,
  hasModifier,
  inherits,
  membersOf,
  returnType,
} from "./members.js";
import { scoping } from "./scoping.js";

// There is no compiler here. A type is known only where this file alone tells it exactly.

const WIDEST_FIRST = ["double", "float", "long", "int"];
const LITERAL_TYPES: Record<string, string> = {
  true: "boolean",
  false: "boolean",
  character_literal: "char",
  string_literal: "String",
  instanceof_expression: "boolean",
};

const isNumeric = (type: string | undefined): boolean => /^(byte|short|char|int|long|float|double)$/.test(type ?? "");

export const isPrimitive = (type: string | undefined): boolean => type === "boolean" || isNumeric(type);

export const isBoxed = (type: string | undefined): boolean =>
  /^(Integer|Long|Boolean|Character|Double|Float|Short|Byte)$/.test(type ?? "");

export const erased = (type: string): string => type.replace(/<.*>/, "");

/** The type of arithmetic on these types. */
function promoted(...types: (string | undefined)[]): string | undefined {
  if (!types.every(isNumeric)) return undefined;
  return WIDEST_FIRST.find((wide) => types.includes(wide)) ?? "int";
}

function commonType(expressions: Code[]): string | undefined {
  const [first, ...others] = new Set(expressions.map(typeOf));
  return others.length === 0 ? first : undefined;
}

function binaryType(code: Code): string | undefined {
  if (isComparison(code) || isLogical(code)) return "boolean";
  const operator = operatorOf(code);
  const [left, right] = code.parts.map(typeOf);
  if (operator === "+" && (left === "String" || right === "String")) return "String";
  if (left === "boolean") return left;
  return /^(<<|>>)/.test(operator) ? promoted(left) : promoted(left, right);
}

/** The body of a value's class, if this file has it and the types of its members hold as they are written. */
function classBodyOf(value: Code): Code | undefined {
  if (isSelf(value)) return bodiesAround(value)[0];
  const type = typeOf(value);
  const declaration = type === undefined ? undefined : findClass(erased(type), value);
  if (!declaration) return undefined;
  const asDeclared = declaration.name + angled(typeParametersOf(declaration).map(typeVariable));
  return type?.replaceAll(" ", "") === asDeclared.replaceAll(" ", "") ? membersOf(declaration) : undefined;
}

/** The method of this file that a call means. */
export function methodCalledBy(call: Code): Code | undefined {
  const receiver = receiverOf(call);
  const body = receiver ? classBodyOf(receiver) : bodiesAround(call)[0];
  return body && calledIn(body, call);
}

/** The type of a call of a method of the JDK that we know. */
export function jdkCallType(call: Code): string | undefined {
  const receiver = receiverOf(call);
  return jdkResult(typeOf(receiver) ?? receiver?.text ?? "", call.name, argumentsOf(call).map(typeOf));
}

function callType(call: Code): string | undefined {
  const marker = asMarker(call);
  if (marker) return commonType([marker.buggy, marker.fixed]);
  const method = methodCalledBy(call);
  if (!method?.parent) return jdkCallType(call);

  const type = returnType(method);
  const mayBeOverloaded = inherits(method.parent) && argumentsOf(call).length > 0 && !hasModifier(method, "private");
  const mayBeInferred = typeParametersOf(method).length > 0 && !isPrimitive(type);
  return mayBeOverloaded || mayBeInferred ? undefined : type;
}

function fieldType(access: Code): string | undefined {
  const owner = ownerOf(access);
  if (lastName(access) === "length" && typeOf(owner)?.endsWith("[]")) return "int";
  const body = owner && classBodyOf(owner);
  return body && fieldsOf(body).find(({ name }) => name === lastName(access))?.type;
}

function nameType(name: Code): string | undefined {
  const variable = variableAt(scoping, name);
  return variable ? typeOfVariable(variable) : findField(name.text, name)?.type;
}

function creationType(creation: Code): string | undefined {
  const type = calledPath(creation);
  const isExact = creation.text.startsWith("new ") && !creation.part("Members") && !type.endsWith("<>");
  return isExact ? type : undefined;
}

/** The static type of an expression. */
export function typeOf(expression: Code | undefined): string | undefined {
  if (!expression) return undefined;
  const code = unwrapped(expression);
  if (code.type.endsWith("integer_literal")) return /l$/i.test(code.text) ? "long" : "int";
  switch (code.type) {
    case "decimal_floating_point_literal":
      return /f$/i.test(code.text) ? "float" : "double";
    case "identifier":
      return nameType(code);
    case "field_access":
      return fieldType(code);
    case "array_access":
      return typeOf(ownerOf(code))?.match(/^(.*)\[\]$/)?.[1];
    case "method_invocation":
      return callType(code);
    case "binary_expression":
      return binaryType(code);
    case "unary_expression":
      return negated(code) ? "boolean" : promoted(typeOf(code.parts[0]));
    case "ternary_expression":
      return commonType(armsOf(code));
    case "cast_expression":
      // A cast to several types at once has more parts.
      return code.parts.length === 2 ? code.field("type")?.text : undefined;
    case "object_creation_expression":
      return creationType(code);
    default:
      return LITERAL_TYPES[code.type];
  }
}

/** The type that an expression's place converts it to, just as a `return` would. */
export function expectedType(code: Code): string | undefined {
  const { parent } = code;
  if (!parent || parent.is("Switch")) return undefined;
  if (parent.is("Parenthesized")) return expectedType(parent);
  if (code.fills("condition") || negated(parent) || isLogical(parent)) return "boolean";
  if (indexOf(parent) === code) return "int";
  if (parent.is("Return")) {
    const method = parent.enclosing("Function", "Lambda");
    return method?.is("Function") ? returnType(method) : undefined;
  }
  const assigned = plainAssignment(parent);
  return assigned?.value === code ? typeOf(assigned.target) : undefined;
}

/** The type under which an expression can be stored or returned, and then used in its own place. */
function storedType(code: Code): string | undefined {
  const type = expectedType(code) ?? typeOf(code);
  return type === "void" ? undefined : type;
}

function ofResult(cut: Cut): string | undefined {
  const [first] = cut.nodes;
  const [output, ...others] = cut.outputs;
  switch (cut.form) {
    case "value":
      return storedType(first);
    case "call":
      return "void";
    case "return":
      return returnType(functionOf(first) ?? first);
    case "assign":
      return output && others.length === 0 ? typeOfVariable(output) : undefined;
  }
}

/** The arms of a ternary are unboxed and widened to a common type, which could change a number. */
function canBeArm(expression: Code): boolean {
  const expected = expectedType(expression);
  const type = typeOf(expression);
  if (expected === "boolean") return true;
  if (type) return type === storedType(expression);
  const marker = asMarker(expression);
  const known = [expected, typeOf(marker?.buggy), typeOf(marker?.fixed)];
  return marker !== undefined && !known.some((each) => isPrimitive(each) || isBoxed(each));
}

/** Whether the code has a pattern, as in `x instanceof String text`. Its variable exists on one side of the test only. */
export const bindsPattern = (code: Code): boolean =>
  code.all("instanceof_expression").some((test) => test.name !== "" || test.field("pattern") !== undefined);

export const JAVA_TYPES: Types = {
  isChecked: true,
  localsNeedTypes: true,
  nonNullMark: "",
  isDynamic: () => false,
  ofValue: typeOf,
  ofVariable: typeOfVariable,
  ofResult,
  narrows: bindsPattern,
  isNarrowed: () => false,
  canBeArm,
};
