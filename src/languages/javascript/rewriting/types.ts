import { declaredAt, initialValue, type Variable, variableAt } from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import type { Types } from "../../../rewriting/dialect.js";
import { covers, type Span } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import {
  armsOf,
  calledPath,
  calleeOf,
  isComparison,
  isSelf,
  lastName,
  negated,
  operatorOf,
  ownerOf,
  unwrapped,
} from "../../../rewriting/tree/expressions.js";
import { functionOf } from "../../../rewriting/tree/functions.js";
import { asMarker } from "../../../rewriting/twins/markers.js";
import { type Narrowing, narrowingsNear, usesAfter, variableOfPath } from "./narrowing.js";
import { scoping } from "./scoping.js";

// There is no type checker here. A type is known where the file spells it out, or where a literal or an operator tells.

/** How many declarations are followed to find a type. `steps` counts them. */
const MAX_STEPS = 6;

export const isPrimitive = (type: string | undefined): boolean => /^(number|string|boolean|any)$/.test(type ?? "");

/** The type in an annotation, if it means the same in another place. */
function portableType(annotation: Code | undefined): string | undefined {
  const type = annotation?.is("type_annotation") ? annotation.parts[0] : annotation;
  if (type?.type.startsWith("type_predicate")) return "boolean";
  return type && !/\n|\b(this|typeof|asserts|const|never)\b/.test(type.text) ? type.text : undefined;
}

function annotatedType(declaration: Code): string | undefined {
  const type = portableType(declaration.field("type"));
  if (!type || type === "any" || !declaration.is("optional_parameter")) return type;
  return type.includes("=>") ? `(${type}) | undefined` : `${type} | undefined`;
}

function elementType(loop: Code, steps: number): string | undefined {
  if (!loop.hasToken("of")) return undefined;
  const list = valueType(loop.field("right"), steps + 1);
  return list === "any" ? list : /^(?:readonly )?([\w.]+)\[\]$/.exec(list ?? "")?.[1];
}

function declaredType(variable: Variable, steps: number): string | undefined {
  const declaration = declaredAt(variable)?.parent;
  if (declaration?.is("ForEach")) return elementType(declaration, steps);
  if (!declaration?.is("required_parameter", "optional_parameter", "Declarator")) return undefined;
  if (declaration.field("type")) return annotatedType(declaration);

  const value = declaration.is("required_parameter") ? declaration.field("value") : initialValue(variable);
  // A constant string has its literal as its type, and a use may depend on that.
  if (value?.is("string") && declaration.parent?.hasToken("const")) return undefined;
  return valueType(value, steps + 1);
}

/** The declared type of a field, or the result of a method or a function, of this file. */
function memberType(code: Code, field: "type" | "return_type"): string | undefined {
  const isOwn = isSelf(ownerOf(code));
  if (!isOwn && (!code.is("identifier") || variableAt(scoping, code))) return undefined;
  const holder = isOwn ? code.enclosing("Members") : code.root;
  const members = holder?.parts.map((part) => part.field("declaration") ?? part) ?? [];
  const [only, ...overloads] = members.filter((member) => member.name === lastName(code));
  if (!only || overloads.length > 0 || only.field("type_parameters")) return undefined;
  return only.hasToken("?") || only.hasToken("get") ? undefined : portableType(only.field(field));
}

/** The type that all of these have. */
function commonType(expressions: Code[], steps: number): string | undefined {
  const [first, ...others] = new Set(expressions.map((each) => valueType(each, steps + 1)));
  return others.length === 0 ? first : undefined;
}

function ternaryType(code: Code, steps: number): string | undefined {
  const arms = armsOf(code);
  // A string literal gives the result a narrower type than `string`.
  return arms.some((arm) => arm.is("string")) ? undefined : commonType(arms, steps);
}

function binaryType(code: Code, steps: number): string | undefined {
  if (isComparison(code) || operatorOf(code).startsWith("in")) return "boolean";
  const joinsText = operatorOf(code) === "+" && code.parts.some((part) => valueType(part, steps + 1) === "string");
  if (joinsText) return "string";
  const type = commonType(code.parts, steps);
  return isPrimitive(type) ? type : undefined;
}

/** The type of `{ a, b }`. */
function shorthandObjectType({ parts }: Code, steps: number): string | undefined {
  const fields = parts.map((part) => {
    const type = part.is("shorthand_property_identifier") ? valueType(part, steps + 1) : undefined;
    return type && `${part.text}: ${type}`;
  });
  return fields.length > 0 && fields.every(Boolean) ? `{ ${fields.join("; ")} }` : undefined;
}

function accessType(code: Code, steps: number): string | undefined {
  if (lastName(code) === "length") return "number";
  const owner = ownerOf(code);
  if (!isSelf(owner)) return valueType(owner, steps + 1) === "any" ? "any" : undefined;
  const type = memberType(code, "type");
  const isNarrowed = narrowingsNear(code).some(({ subject }) => subject.text === code.text);
  return isNarrowed && !isPrimitive(type) ? undefined : type;
}

function callType(call: Code): string | undefined {
  if (/^(Math\.\w+|Number|parseInt|parseFloat)$/.test(calledPath(call))) return "number";
  return memberType(calleeOf(call) ?? call, "return_type");
}

function valueType(expression: Code | undefined, steps: number): string | undefined {
  if (!expression || steps > MAX_STEPS) return undefined;
  const code = unwrapped(expression);
  const marker = asMarker(code);
  if (marker) return commonType([marker.buggy, marker.fixed], steps);
  const variable = variableAt(scoping, code);
  if (variable) return isNarrowedAt(variable, code, steps) ? undefined : declaredType(variable, steps);

  if (code.is("number")) return code.text.endsWith("n") ? undefined : "number";
  if (code.is("String")) return "string";
  if (code.is("true", "false") || negated(code)) return "boolean";
  if (code.is("as_expression")) return portableType(code.parts[1]);
  if (code.is("Ternary")) return ternaryType(code, steps);
  if (code.is("Binary")) return binaryType(code, steps);
  if (code.is("Table")) return shorthandObjectType(code, steps);
  if (code.is("Call")) return callType(code);
  if (code.is("Member", "Subscript")) return accessType(code, steps);
  const typeArguments = code.is("New") ? code.field("type_arguments") : undefined;
  return typeArguments && calledPath(code) + typeArguments.text;
}

/** Whether a value has a literal type, such as `"asc" | "desc"`. */
export function hasStringLiteralType(value: Code): boolean {
  return value.is("string") || (value.is("Ternary") && armsOf(value).some(hasStringLiteralType));
}

function narrowingsOf(variable: Variable, steps = 0): Narrowing[] {
  const type = declaredType(variable, steps + 1);
  if (isPrimitive(type)) return [];
  const later = narrowingsNear(variable.scope).filter(({ subject }) => variableOfPath(subject) === variable);
  const declared = variable.uses[0]?.code;
  const value = initialValue(variable);
  if (!declared || !value) return later;
  // An initial value also narrows a declared union, and string literals give a constant a literal type.
  const startsNarrow = type ? type.includes("|") : hasStringLiteralType(value);
  return startsNarrow ? [{ at: declared, subject: declared }, ...later] : later;
}

function isNarrowedAt(variable: Variable, place: Span, steps = 0): boolean {
  return narrowingsOf(variable, steps).some(({ at }) => at.end <= place.start);
}

function ofResult(cut: Cut): string | undefined {
  const [first] = cut.nodes;
  const fn = functionOf(first);
  if (cut.yields) return undefined;
  if (cut.form === "call") return fn?.field("return_type") ? "void" : undefined;
  if (cut.form === "assign") {
    const [output, ...others] = cut.outputs;
    return output && others.length === 0 ? declaredType(output, 0) : undefined;
  }
  if (cut.form === "value" && !first.parent?.is("Return")) {
    const annotation = first.parent?.is("Declarator") ? first.parent.field("type") : undefined;
    return portableType(annotation) ?? valueType(first, 0);
  }
  return fn?.hasToken("async") ? undefined : portableType(fn?.field("return_type"));
}

/** Whether later code relies on a type that this condition narrows. */
function narrows(condition: Code): boolean {
  const fn = functionOf(condition) ?? condition;
  const relies = (use: Code): boolean => !(covers(condition, use) && isComparison(use.parent));
  return narrowingsNear(condition)
    .filter(({ at, subject }) => covers(condition, at) && !isPrimitive(valueType(subject, 0)))
    .some((narrowing) => usesAfter(narrowing, fn).some(relies));
}

export const TYPESCRIPT_TYPES: Types = {
  isChecked: true,
  localsNeedTypes: false,
  nonNullMark: "!",
  isDynamic: (expression) => valueType(expression, 0) === "any",
  ofValue: (expression) => valueType(expression, 0),
  ofVariable: (variable, place) => (isNarrowedAt(variable, place) ? undefined : declaredType(variable, 0)),
  ofResult,
  narrows,
  isNarrowed: (variable) => narrowingsOf(variable).length > 0,
  canBeArm: () => true,
};
