// A type is kept as the text that names it. Its shape is the syntax tree of its underlying type.
import type { Code } from "../../../../rewriting/tree/code.js";
import { parse } from "../../../../rewriting/tree/parse.js";
import { GO_GRAMMAR, topLevelOf } from "../grammar.js";
import { namesOfSpec, packageOf } from "../package.js";
import { standardUnderlying } from "./standard-library.js";

const PREDECLARED_INTERFACES = new Map([
  ["any", "interface{}"],
  ["error", "interface{ Error() string }"],
]);
const BASIC_TYPE = /^(bool|string|byte|rune|u?int(8|16|32|64)?|uintptr|float(32|64)|complex(64|128))$/;
/** Only code that does not compile has a longer chain of types that stand for one another. */
const MOST_STEPS = 12;
const MOST_TYPES_KEPT = 2000;

const syntaxOfTypes = new Map<string, Code | undefined>();

export function syntaxOf(type: string): Code | undefined {
  if (syntaxOfTypes.size > MOST_TYPES_KEPT) syntaxOfTypes.clear();
  if (!syntaxOfTypes.has(type)) {
    const spec = parse(GO_GRAMMAR, `var _ ${type}\n`).parts[0]?.parts[0];
    const syntax = spec?.field("type");
    syntaxOfTypes.set(type, syntax?.text === type ? syntax : undefined);
  }
  return syntaxOfTypes.get(type);
}

export interface TypeParameter {
  name: string;
  constraint: string;
}

/** The type parameters that a function or a type declares. */
export function typeParametersOf(declaration: Code | undefined): TypeParameter[] {
  const specs = declaration?.field("type_parameters")?.parts ?? [];
  return specs.flatMap((spec) => {
    const constraint = spec.field("type")?.text ?? "";
    return namesOfSpec(spec).map(({ text }) => ({ name: text, constraint }));
  });
}

/** The names that a method gives to the type parameters of its receiver. */
export function receiverTypeParameters(method: Code): string[] {
  const [list] = method.field("receiver")?.all("type_arguments") ?? [];
  return list?.parts.map(({ text }) => text) ?? [];
}

export function typeParameterNamesAt(place: Code): string[] {
  const fn = topLevelOf(place);
  return [...typeParametersOf(fn).map(({ name }) => name), ...receiverTypeParameters(fn)];
}

/** A type with `values` in the place of the type parameters `names`. */
export function instantiated(type: string, names: string[], values: string[]): string {
  if (names.length === 0) return type;
  const mentions = syntaxOf(type)?.all("type_identifier") ?? [];
  const edits = mentions.flatMap((mention) => {
    const value = values[names.indexOf(mention.text)];
    return value && !mention.parent?.is("qualified_type") ? mention.replacedBy(value) : [];
  });
  return syntaxOf(type)?.edited(...edits) ?? type;
}

/** A named type, such as `List[int]` or `time.Time`. */
export interface TypeName {
  name: string;
  typeArguments: string[];
}

export function asTypeName(type: string): TypeName | undefined {
  const syntax = syntaxOf(type);
  if (syntax?.is("type_identifier", "qualified_type")) return { name: type, typeArguments: [] };
  if (!syntax?.is("generic_type")) return undefined;
  const typeArguments = syntax.field("type_arguments")?.parts.map(({ text }) => text) ?? [];
  return { name: syntax.field("type")?.text ?? "", typeArguments };
}

/** The type that a named one is declared as. */
function definitionOf({ name, typeArguments }: TypeName, place: Code): string | undefined {
  // Like an interface, a type parameter has only the methods of its constraint.
  if (typeParameterNamesAt(place).includes(name)) return "interface{}";
  const spec = packageOf(place).find("types", name);
  const definition = spec?.field("type")?.text;
  if (!definition) return PREDECLARED_INTERFACES.get(name) ?? standardUnderlying(name);
  const names = typeParametersOf(spec).map((parameter) => parameter.name);
  return instantiated(definition, names, typeArguments);
}

/** Undefined if the type is, or comes from a package that we know nothing of. */
export function shapeOf(type: string | undefined, place: Code): Code | undefined {
  let current = type;
  for (let step = 0; current !== undefined && step < MOST_STEPS; step++) {
    const named = asTypeName(current);
    if (!named || BASIC_TYPE.test(current)) return syntaxOf(current);
    current = definitionOf(named, place);
  }
  return undefined;
}

export const isBasicName = (name: string): boolean => BASIC_TYPE.test(name);

export const isTypeName = (name: string, place: Code): boolean =>
  isBasicName(name) || definitionOf({ name, typeArguments: [] }, place) !== undefined;

/** The predeclared type beneath a type, such as `int`, or else "". */
export function basicTypeOf(type: string | undefined, place: Code): string {
  const shape = shapeOf(type, place);
  return shape?.is("type_identifier") ? shape.text : "";
}

export function canBeNil(type: string | undefined, place: Code): boolean {
  if (type === undefined || typeParameterNamesAt(place).includes(type)) return false;
  const shape = shapeOf(type, place);
  return shape !== undefined && !shape.is("type_identifier", "struct_type", "array_type");
}

/** The type of the elements of a slice, an array or a channel, or of a map's values. */
export function elementType(type: string | undefined, place: Code): string | undefined {
  const shape = shapeOf(type, place);
  return (shape?.field("element") ?? shape?.field("value"))?.text;
}

export function pointedType(type: string | undefined, place: Code): string | undefined {
  const shape = shapeOf(type, place);
  return shape?.is("pointer_type") ? shape.parts[0]?.text : undefined;
}

/** The type of the composite literal with this body. An inner one may leave its type out. */
export function literalType(body: Code): string | undefined {
  const { parent } = body;
  if (parent?.is("New")) return parent.field("type")?.text.replace(/^\[\.\.\.\]/, "[]");
  const outer = body.enclosing("literal_value");
  return outer && !body.fills("key") ? elementType(literalType(outer), body) : undefined;
}

/** The types of the results of a function, a method of an interface, or a function's type. */
export function resultTypesOf(signature: Code): string[] {
  const result = signature.field("result");
  if (!result) return [];
  if (!result.is("Parameters")) return [result.text];
  return result.parts.flatMap((spec) => {
    const count = Math.max(1, namesOfSpec(spec).length);
    return Array.from({ length: count }, () => spec.field("type")?.text ?? "");
  });
}
