import type { Code } from "../../../../rewriting/tree/code.js";
import { namesOfSpec, packageOf } from "../package.js";
import { asTypeName, instantiated, pointedType, receiverTypeParameters, resultTypesOf, shapeOf } from "./shapes.js";
import { isStandardValueType, standardResults } from "./standard-library.js";

/** What a selector such as `x.name` picks. */
export type Member =
  | { kind: "field"; type: string }
  | {
      kind: "method";
      results: string[] | undefined;
      /** Whether it may have a pointer receiver, so that a call takes the address of a variable. */
      takesAddress: boolean;
    };

const MOST_EMBEDDINGS = 4;

function declaredMethod(type: string, name: string, place: Code): Member | undefined {
  const named = asTypeName(type);
  if (!named) return undefined;
  const method = packageOf(place).find("functions", `${named.name}.${name}`);
  if (!method) {
    const results = standardResults(type, name);
    const isOfValue = isStandardValueType(type) && !/^Unmarshal|Decode$/.test(name);
    return results || isOfValue ? { kind: "method", results, takesAddress: !isOfValue } : undefined;
  }
  const names = receiverTypeParameters(method);
  return {
    kind: "method",
    results: resultTypesOf(method).map((result) => instantiated(result, names, named.typeArguments)),
    takesAddress: method.field("receiver")?.has("pointer_type") ?? true,
  };
}

export interface StructField {
  name: string;
  type: string;
  isEmbedded: boolean;
}

export function fieldsOf(shape: Code | undefined): StructField[] {
  const declarations = shape?.is("struct_type") ? (shape.parts[0]?.parts ?? []) : [];
  return declarations.flatMap((declaration): StructField[] => {
    const type = declaration.field("type")?.text ?? "";
    const names = namesOfSpec(declaration);
    if (names.length > 0) return names.map(({ text }) => ({ name: text, type, isEmbedded: false }));
    const name = type.replace(/\[.*/s, "").replace(/.*\./, "");
    return [{ name, type: declaration.hasToken("*") ? `*${type}` : type, isEmbedded: true }];
  });
}

function ownMember(type: string, shape: Code | undefined, name: string, place: Code): Member | undefined {
  const field = fieldsOf(shape).find((each) => each.name === name);
  if (field) return { kind: "field", type: field.type };
  const method = shape?.parts.find((part) => part.is("method_elem") && part.name === name);
  return method
    ? { kind: "method", results: resultTypesOf(method), takesAddress: false }
    : declaredMethod(type, name, place);
}

function embeddedIn(shape: Code | undefined): string[] {
  if (shape?.is("interface_type")) return shape.parts.filter((part) => part.is("type_elem")).map(({ text }) => text);
  return fieldsOf(shape).flatMap(({ type, isEmbedded }) => (isEmbedded ? [type] : []));
}

/** The field or method of this name, in the type itself or in the nearest one that it embeds. */
export function memberOf(owner: string | undefined, name: string, place: Code): Member | undefined {
  let types = owner === undefined ? [] : [owner];
  for (let depth = 0; depth <= MOST_EMBEDDINGS; depth++) {
    const level = types
      .map((type) => pointedType(type, place) ?? type)
      .map((type) => ({ type, shape: shapeOf(type, place) }));
    const found = level.map(({ type, shape }) => ownMember(type, shape, name, place)).find(Boolean);
    if (found) return found;
    // A type from another package may have a member that hides the deeper ones.
    if (level.some(({ type }) => type.includes("."))) return undefined;
    types = level.flatMap(({ shape }) => embeddedIn(shape));
  }
  return undefined;
}
