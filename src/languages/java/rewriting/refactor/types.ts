import { type Code, unwrapped } from "./code.js";
import { libraryResult } from "./library.js";
import { asMarker } from "./marker.js";
import {
  bodiesAround,
  bodyOf,
  calledIn,
  fieldsOf,
  findField,
  findType,
  inherits,
  isOwnCall,
  ownCallee,
  returnType,
} from "./members.js";
import { variableAt } from "./variables.js";

const PROMOTIONS = ["double", "float", "long", "int"];
const LITERALS: Record<string, string> = {
  true: "boolean",
  false: "boolean",
  character_literal: "char",
  string_literal: "String",
  instanceof_expression: "boolean",
};

export const isNumeric = (type: string | undefined): boolean =>
  /^(byte|short|char|int|long|float|double)$/.test(type ?? "");
export const isPrimitive = (type: string | undefined): boolean => type === "boolean" || isNumeric(type);
export const erased = (type: string): string => type.replace(/<.*>/, "");

function promoted(...types: (string | undefined)[]): string | undefined {
  return types.every(isNumeric) ? (PROMOTIONS.find((wide) => types.includes(wide)) ?? "int") : undefined;
}

function common(a: Code | undefined, b: Code | undefined): string | undefined {
  return typeOf(a) === typeOf(b) ? typeOf(a) : undefined;
}

function binaryType(code: Code): string | undefined {
  const { operator } = code;
  if (/^([<>]=?|[=!]=|&&|\|\|)$/.test(operator)) return "boolean";
  const [left, right] = code.parts.map(typeOf);
  if (operator === "+" && (left === "String" || right === "String")) return "String";
  if (left === "boolean") return left;
  return /^(<<|>>)/.test(operator) ? promoted(left) : promoted(left, right);
}

/** The body of the receiver's class, if this file has it and its members' types hold as they are written. */
function classOf(receiver: Code): Code | undefined {
  if (receiver.is("this")) return bodiesAround(receiver)[0];
  const type = typeOf(receiver);
  const declaration = type ? findType(erased(type), receiver) : undefined;
  const variables = declaration?.field("type_parameters")?.parts.map((part) => part.part("type_identifier")?.text);
  const asDeclared = `${declaration?.name}${variables ? `<${variables.join(",")}>` : ""}`;
  return declaration && type?.replaceAll(" ", "") === asDeclared ? bodyOf(declaration) : undefined;
}

export function calleeOf(call: Code): Code | undefined {
  const receiver = call.field("object");
  if (!receiver || isOwnCall(call)) return ownCallee(call);
  const body = classOf(receiver);
  return body && calledIn(body, call);
}

function callType(call: Code): string | undefined {
  const marker = asMarker(call);
  if (marker) return common(marker.buggy, marker.fixed);
  const callee = calleeOf(call);
  if (!callee?.parent) return libraryCallType(call);
  const mayBeInherited = inherits(callee.parent) && call.arguments.length > 0 && !callee.has("private");
  const type = returnType(callee);
  return mayBeInherited || (callee.field("type_parameters") && !isPrimitive(type)) ? undefined : type;
}

export function libraryCallType(call: Code): string | undefined {
  const receiver = call.field("object");
  return libraryResult(typeOf(receiver) ?? receiver?.text ?? "", call.name, call.arguments.map(typeOf));
}

function fieldType(access: Code): string | undefined {
  const [receiver, name] = [access.field("object"), access.field("field")?.text];
  if (name === "length" && typeOf(receiver)?.endsWith("[]")) return "int";
  const body = receiver && classOf(receiver);
  return body && fieldsOf(body).find((field) => field.name === name)?.type;
}

/** An expression's exact static type, where this file alone tells it. */
export function typeOf(expression: Code | undefined): string | undefined {
  if (!expression) return undefined;
  const code = unwrapped(expression);
  if (code.kind.endsWith("integer_literal")) return /l$/i.test(code.text) ? "long" : "int";
  switch (code.kind) {
    case "decimal_floating_point_literal":
      return /f$/i.test(code.text) ? "float" : "double";
    case "identifier":
      return (variableAt(code) ?? findField(code.text, code))?.type;
    case "field_access":
      return fieldType(code);
    case "array_access":
      return typeOf(code.field("array"))?.match(/^(.*)\[\]$/)?.[1];
    case "method_invocation":
      return callType(code);
    case "binary_expression":
      return binaryType(code);
    case "unary_expression":
      return code.operator === "!" ? "boolean" : promoted(typeOf(code.field("operand")));
    case "ternary_expression":
      return common(code.field("consequence"), code.field("alternative"));
    case "cast_expression":
      return code.parts.length === 2 ? code.field("type")?.text : undefined;
    case "object_creation_expression":
      return code.part("class_body") || !/^new [^(]*[^<].\(/.test(code.text) ? undefined : code.field("type")?.text;
    default:
      return LITERALS[code.kind];
  }
}

/** The type that the context converts an expression to, just as a `return` would. */
export function expectedType(code: Code): string | undefined {
  const { parent } = code;
  if (!parent || parent.is("switch_expression")) return undefined;
  if (code.fills("condition")) return "boolean";
  switch (parent.kind) {
    case "parenthesized_expression":
      return expectedType(parent);
    case "unary_expression":
    case "binary_expression":
      return /^(!|&&|\|\|)$/.test(parent.operator) ? "boolean" : undefined;
    case "array_access":
      return code.fills("index") ? "int" : undefined;
    case "return_statement": {
      const method = parent.enclosing("method_declaration", "lambda_expression");
      return method?.is("method_declaration") ? returnType(method) : undefined;
    }
    case "variable_declarator": {
      const type = parent.parent?.field("type")?.text;
      return code.fills("value") && type !== "var" ? type + (parent.field("dimensions")?.text ?? "") : undefined;
    }
    case "assignment_expression": {
      const target = parent.field("left");
      return code !== target && parent.operator === "=" ? typeOf(target) : undefined;
    }
    default:
      return undefined;
  }
}

/** The type under which an expression can be stored or returned, and then used in its place. */
export function valueType(code: Code): string | undefined {
  const type = expectedType(code) ?? typeOf(code);
  return type === "void" ? undefined : type;
}
