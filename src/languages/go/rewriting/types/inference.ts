// There is no compiler here. A type is known only where the package's own files, or our table of the standard library, tell it exactly.

import { declaredAt, type Variable, variableAt } from "../../../../rewriting/analysis/variables.js";
import { wordsIn } from "../../../../rewriting/text/lines.js";
import { covers, type Span } from "../../../../rewriting/text/splices.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import {
  argumentsOf,
  calleeOf,
  isComparison,
  isLogical,
  lastName,
  operatorOf,
  ownerOf,
  signOf,
  unwrapped,
} from "../../../../rewriting/tree/expressions.js";
import { headerEnd } from "../../../../rewriting/tree/functions.js";
import { asMarker } from "../../../../rewriting/twins/markers.js";
import { itemsOf } from "../grammar.js";
import { namesOfSpec, packageOf } from "../package.js";
import { binderOf, scoping } from "../scoping.js";
import { memberOf } from "./members.js";
import {
  basicTypeOf,
  elementType,
  isTypeName,
  pointedType,
  resultTypesOf,
  shapeOf,
  typeParametersOf,
} from "./shapes.js";
import { standardResults } from "./standard-library.js";

/** A constant such as `1` takes its type from where it is used. It has this before the type that it has by default. */
const UNTYPED = "untyped ";
/** Of two untyped numbers, the later one here decides what their sum is. */
const NUMBER_KINDS = ["int", "rune", "float64", "complex128"].map((type) => UNTYPED + type);

const LITERAL_TYPES: Record<string, string> = {
  int_literal: "int",
  float_literal: "float64",
  imaginary_literal: "complex128",
  rune_literal: "rune",
  interpreted_string_literal: "string",
  raw_string_literal: "string",
  true: "bool",
  false: "bool",
  iota: "int",
};

export const isUntyped = (type: string | undefined): boolean => type?.startsWith(UNTYPED) ?? false;

/** The type that `:=` gives to a value of this type. */
const defaulted = (type: string | undefined): string | undefined => type?.replace(UNTYPED, "");

/** The package of the standard library that a name stands for, such as `strings`. */
export function standardPackageAt(name: Code | undefined): string | undefined {
  if (!name?.is("Name") || variableAt(scoping, name)) return undefined;
  const path = packageOf(name).importPath(name.text);
  return path && !path.includes(".") && path.split("/").at(-1) === name.text ? name.text : undefined;
}

/** The name of the predeclared function that a call means, or else "". */
export function builtInCalled(call: Code | undefined): string {
  const callee = call?.is("Call") ? calleeOf(call) : undefined;
  if (!callee?.is("Name") || variableAt(scoping, callee) || packageOf(callee).declares(callee.text)) return "";
  return callee.text;
}

/** The type of an operation whose operands all have that type, but for constants. */
function commonType(operands: Code[]): string | undefined {
  const types = operands.map(typeOf);
  const typed = types.find((type) => type !== undefined && !isUntyped(type));
  if (typed || types.includes(undefined)) return typed;
  return NUMBER_KINDS.findLast((kind) => types.includes(kind)) ?? types[0];
}

function binaryType(code: Code): string | undefined {
  if (isComparison(code)) return "bool";
  if (isLogical(code)) return commonType(code.parts) ?? "bool";
  if (!/^(<<|>>)$/.test(operatorOf(code))) return commonType(code.parts);
  const [value, count] = code.parts.map(typeOf);
  // In `1 << n`, the 1 takes its type from the code around the shift.
  return isUntyped(value) && !isUntyped(count) ? undefined : value;
}

function unaryType(code: Code): string | undefined {
  const type = typeOf(code.parts[0]);
  if (signOf(code) === "&") return type && `*${type}`;
  if (signOf(code) === "*") return pointedType(type, code);
  return signOf(code) === "!" ? (type ?? "bool") : type;
}

function subscriptType(code: Code): string | undefined {
  const owner = defaulted(typeOf(ownerOf(code)));
  return basicTypeOf(owner, code) === "string" ? "byte" : elementType(owner, code);
}

function sliceType(code: Code): string | undefined {
  const owner = defaulted(typeOf(code.field("operand")));
  const shape = shapeOf(owner, code);
  if (shape?.is("array_type")) return `[]${elementType(owner, code)}`;
  return shape?.is("slice_type", "type_identifier") ? owner : undefined;
}

/** The type that a call converts to, as in `int64(n)`. */
export function convertedTo(call: Code): string | undefined {
  const callee = calleeOf(call);
  const type = callee && unwrapped(callee);
  if (!type || argumentsOf(call).length !== 1) return undefined;
  const name = signOf(type) === "*" ? type.parts[0] : type;
  const isHidden = variableAt(scoping, ownerOf(name) ?? name) !== undefined;
  return name && !isHidden && isTypeName(name.text, call) ? type.text : undefined;
}

function builtInResult(call: Code): string | undefined {
  const values = argumentsOf(call);
  const [first] = values;
  switch (builtInCalled(call)) {
    case "len":
    case "cap":
    case "copy":
      return "int";
    case "append":
      return typeOf(first);
    case "make":
      return first?.text;
    case "new":
      return first && isTypeSyntax(first) ? `*${first.text}` : undefined;
    case "min":
    case "max":
      return commonType(values);
    default:
      return undefined;
  }
}

/** `new` also takes a value, which the parser cannot tell from the name of a type. */
function isTypeSyntax(code: Code): boolean {
  return code.is("Type") && (!code.is("type_identifier") || isTypeName(code.text, code));
}

function declaredResults(fn: Code): string[] | undefined {
  const results = resultTypesOf(fn);
  const words = wordsIn(results.join(" "));
  return typeParametersOf(fn).some(({ name }) => words.has(name)) ? undefined : results;
}

/** The types of all that a call returns. */
export function resultsOf(call: Code): string[] | undefined {
  const callee = call.is("Call") ? calleeOf(call) : undefined;
  if (!callee) return undefined;
  const only = convertedTo(call) ?? builtInResult(call);
  if (only) return [only];
  const owner = callee.is("Member") ? ownerOf(callee) : undefined;
  const standard = standardPackageAt(owner);
  if (standard) return standardResults(standard, lastName(callee));
  const member = owner && memberOf(typeOf(owner), lastName(callee), call);
  if (member?.kind === "method") return member.results;
  const isTopLevel = callee.is("Name") && !variableAt(scoping, callee);
  const fn = isTopLevel ? packageOf(call).find("functions", callee.text) : undefined;
  if (fn) return declaredResults(fn);
  const shape = shapeOf(typeOf(callee), call);
  return shape?.is("function_type") ? resultTypesOf(shape) : undefined;
}

function callType(call: Code): string | undefined {
  const marker = asMarker(call);
  if (marker) return typeOf(marker.buggy) === typeOf(marker.fixed) ? typeOf(marker.fixed) : undefined;
  const results = resultsOf(call);
  return results?.length === 1 ? results[0] : undefined;
}

/** The type of one of several names that get their values from `right`. */
function typeAmong(position: number, count: number, right: Code | undefined): string | undefined {
  const values = itemsOf(right);
  if (values.length === count) return typeOf(values[position]);
  const source = right && unwrapped(right);
  if (source?.is("Call")) return resultsOf(source)?.[position];
  // A lookup, a type assertion and a receive can also say whether they worked.
  return position === 0 ? typeOf(source) : "bool";
}

/** The types of the key and the value that a `range` gives. */
function rangeTypes(loop: Code): (string | undefined)[] {
  const type = defaulted(typeOf(loop.field("right")));
  const shape = shapeOf(type, loop);
  const element = elementType(type, loop);
  if (shape?.is("slice_type", "array_type")) return ["int", element];
  if (shape?.is("map_type")) return [shape.field("key")?.text, element];
  if (shape?.is("channel_type")) return [element];
  if (shape?.text === "string") return ["int", "rune"];
  return shape?.is("type_identifier") ? [type] : [];
}

/** In a case that names one type, the variable of a type switch has that type. */
function typeInCase(choice: Code, place: Span): string | undefined {
  const clause = choice.parts.find((part) => part.is("type_case", "default_case") && covers(part, place));
  if (!clause) return undefined;
  const [only, ...others] = clause.parts.filter((part) => !part.is("Block"));
  return only && others.length === 0 && only.text !== "nil" ? only.text : typeOf(choice.field("right"));
}

/** A constant without a value repeats the last one above it that has one. */
function constantType(spec: Code, position: number): string | undefined {
  const source = spec.parent?.parts.findLast((other) => other.start <= spec.start && other.field("right"));
  return source?.field("type")?.text ?? typeOf(itemsOf(source?.field("right"))[position]);
}

/** The type that the name in a declaration has at `place`. */
function declaredType(name: Code, place: Span): string | undefined {
  const binder = binderOf(name);
  if (binder?.is("type_switch_statement")) return typeInCase(binder, place);
  if (binder) {
    const targets = itemsOf(binder.field("left"));
    const position = targets.findIndex((target) => covers(target, name));
    if (binder.is("ForEach")) return rangeTypes(binder)[position];
    return defaulted(typeAmong(position, targets.length, binder.field("right")));
  }
  const spec = name.parent ?? name;
  const names = namesOfSpec(spec);
  if (spec.is("const_spec")) return constantType(spec, names.indexOf(name));
  const written = spec.field("type")?.text;
  if (written) return spec.is("variadic_parameter_declaration") ? `[]${written}` : written;
  return defaulted(typeAmong(names.indexOf(name), names.length, spec.field("right")));
}

export function typeOfVariable(variable: Variable, place: Span): string | undefined {
  const name = declaredAt(variable);
  return name && declaredType(name, place);
}

function nameType(name: Code): string | undefined {
  const variable = variableAt(scoping, name);
  if (variable) return typeOfVariable(variable, name);
  const declared = packageOf(name).find("values", name.text);
  return declared && declaredType(declared, declared);
}

function findType(code: Code): string | undefined {
  switch (code.type) {
    case "identifier":
      return nameType(code);
    case "selector_expression": {
      const member = memberOf(typeOf(ownerOf(code)), lastName(code), code);
      return member?.kind === "field" ? member.type : undefined;
    }
    case "index_expression":
      return subscriptType(code);
    case "slice_expression":
      return sliceType(code);
    case "call_expression":
      return callType(code);
    case "binary_expression":
      return binaryType(code);
    case "unary_expression":
      return unaryType(code);
    case "receive_expression":
      return elementType(typeOf(code.parts[0]), code);
    case "composite_literal":
    case "type_assertion_expression":
      return code.text.startsWith("[...]") ? undefined : code.field("type")?.text;
    case "type_conversion_expression":
      // The parser also takes a call of a generic function, such as `parse[int](text)`, for a conversion.
      return shapeOf(code.field("type")?.text, code) && code.field("type")?.text;
    case "func_literal":
      return code.source.slice(code.start, headerEnd(code));
    default:
      return Object.hasOwn(LITERAL_TYPES, code.type) ? UNTYPED + LITERAL_TYPES[code.type] : undefined;
  }
}

const knownTypes = new WeakMap<Code, string | undefined>();

/** The static type of an expression that has one value. */
export function typeOf(expression: Code | undefined): string | undefined {
  if (!expression) return undefined;
  const code = unwrapped(expression);
  if (knownTypes.has(code)) return knownTypes.get(code);
  // In code that does not compile, a name may be defined by itself.
  knownTypes.set(code, undefined);
  const type = findType(code);
  knownTypes.set(code, type);
  return type;
}

/** The syntax tree of the underlying type of an expression. */
export const shapeOfValue = (value: Code | undefined): Code | undefined => value && shapeOf(typeOf(value), value);
