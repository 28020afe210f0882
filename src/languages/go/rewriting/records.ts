// Writes the unexported structs, and the slices, that carry values within one call.

import { insertingBefore } from "../../../rewriting/text/moving.js";
import {
  type Cache,
  type Container,
  NO_PLAN,
  type Parameter,
  type Plan,
  type RecordRequest,
  type RecordType,
} from "../../../rewriting/writer.js";
import { hasTypeParameters, typeArgumentList, typeParameterList, typeParametersFor } from "./generics.js";
import { topLevelOf } from "./grammar.js";
import { braced, fieldLines, ifElse } from "./syntax.js";

interface Struct {
  definition: Plan;
  /** With its type arguments, if it has any. */
  type: string;
}

/** A struct with these fields, declared above the request's function. */
function structFor({ fn, className, callers = [] }: RecordRequest, fields: Parameter[]): Struct | undefined {
  // The results of a call that has several are no type of a field.
  if (fields.some(({ type }) => !type || type.startsWith("("))) return undefined;
  const typeParameters = typeParametersFor(fields.map(({ type }) => type).join(" "), fn);
  if (!typeParameters || !callers.every((call) => hasTypeParameters(call, typeParameters))) return undefined;
  const code = braced(`type ${className}${typeParameterList(typeParameters)} struct`, fieldLines(fields));
  return {
    definition: { names: [className], splices: [insertingBefore(topLevelOf(fn), code, 1)] },
    type: className + typeArgumentList(typeParameters),
  };
}

export function record(request: RecordRequest): RecordType | undefined {
  const { fields } = request;
  const struct = structFor(request, fields);
  if (!struct) return undefined;
  // With a pointer, a function that is cut out later changes the same fields.
  const isPointer = fields.some(({ isChanged }) => isChanged);
  const create = (values: string[]): string => {
    const entries = values.map((value, index) => `${fields[index]?.name}: ${value}`);
    return `${isPointer ? "&" : ""}${struct.type}{${entries.join(", ")}}`;
  };
  return {
    definition: struct.definition,
    type: (isPointer ? "*" : "") + struct.type,
    create,
    declare: (local, values) => `${local} := ${create(values)}`,
    access: (local, field) => `${local}.${field}`,
  };
}

/** A slice, for several values of one type. */
export function sequence({ fields }: RecordRequest): Container | undefined {
  const type = fields[0]?.type;
  if (!type || fields.length < 2 || fields.some((field) => field.type !== type)) return undefined;
  return {
    definition: NO_PLAN,
    declare: (local, values) => `${local} := []${type}{${values.join(", ")}}`,
    access: (local, field) => `${local}[${fields.findIndex(({ name }) => name === field)}]`,
  };
}

export function cache(request: RecordRequest): Cache | undefined {
  const struct = structFor(request, [
    { name: "value", type: request.fields[0]?.type },
    { name: "computed", type: "bool" },
  ]);
  if (!struct) return undefined;
  return {
    definition: struct.definition,
    type: `*${struct.type}`,
    declare: (local) => `${local} := &${struct.type}{}`,
    lookup(local, expression) {
      const filling = `${local}.value = ${expression}\n${local}.computed = true`;
      return `${ifElse(`!${local}.computed`, filling)}\nreturn ${local}.value`;
    },
  };
}
