import { wordsIn } from "../../../rewriting/text/lines.js";
import { insertingAfter } from "../../../rewriting/text/moving.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { functionOf } from "../../../rewriting/tree/functions.js";
import {
  type Cache,
  type Container,
  NO_PLAN,
  type Plan,
  type RecordRequest,
  type RecordType,
} from "../../../rewriting/writer.js";
import { angled, typeParametersFor, typeParametersOf, typeVariable } from "./generics.js";
import { importing } from "./imports.js";
import { allowsStaticMembers, bodiesAround, hasModifier, holderOf, isInInterface } from "./members.js";
import { braced, ifElse, localOf, parameterOf, type Style } from "./style.js";
import { isPrimitive } from "./types.js";

// Writes the private nested classes, lists and arrays that carry values within one call.

/** From this version on, the compiler infers type arguments from an argument's place too. */
const FIRST_LEVEL_WITH_TARGET_TYPING = 8;

interface NestedClass {
  definition: Plan;
  type: string;
  /** `new Name`, ready for its arguments. */
  creation: string;
}

const fieldName = ({ fieldPrefix }: Style, name: string): string =>
  name.startsWith(fieldPrefix) ? name : fieldPrefix + name;

/** In a generic class, a type that is not imported may depend on parameters that only an inner class sees. */
function mayNeedOuterTypes({ fn, fields }: RecordRequest): boolean {
  const isIndependent = (word: string): boolean =>
    /^([a-z]\w*|String|Object|Class)$/.test(word) || fn.source.includes(`.${word};`);
  const isInGenericClass = bodiesAround(fn).some((body) => typeParametersOf(holderOf(body)).length > 0);
  return isInGenericClass && !fields.every(({ type = "" }) => [...wordsIn(type)].every(isIndependent));
}

/** Whether a call stands in a method that declares the same type parameters. */
function knowsTypeParameters(call: Code, typeParameters: Code[]): boolean {
  const declared = typeParametersOf(functionOf(call) ?? call).map(({ text }) => text);
  return typeParameters.every(({ text }) => declared.includes(text));
}

/** A class with these members, at the end of the class that has the request's method. */
function nestedClass(style: Style, level: number, request: RecordRequest, members: string): NestedClass | undefined {
  const { fn, className, fields, callers = [] } = request;
  const body = fn.parent;
  const lastMember = body?.parts.at(-1);
  // A class in an interface would be public.
  if (!body || !lastMember || isInInterface(fn) || fields.some(({ type }) => !type)) return undefined;

  const isStatic = allowsStaticMembers(body) && (hasModifier(fn, "static") || !mayNeedOuterTypes(request));
  const typeParameters = typeParametersFor(fn, members);
  if (!callers.every((call) => knowsTypeParameters(call, typeParameters))) return undefined;
  const header = `private ${isStatic ? "static " : ""}final class ${className}${angled(typeParameters.map(({ text }) => text))}`;
  const type = className + angled(typeParameters.map(typeVariable));
  const canInfer = typeParameters.length > 0 && level >= FIRST_LEVEL_WITH_TARGET_TYPING;
  return {
    definition: {
      names: [className],
      splices: [insertingAfter(lastMember, braced(style, "type", header, members), 1)],
    },
    type,
    creation: canInfer ? `new ${className}<>` : `new ${type}`,
  };
}

function constructorOf(style: Style, { className, fields }: RecordRequest): string {
  const header = `${className}(${fields.map((field) => parameterOf(style, field)).join(", ")})`;
  const settings = fields.map(({ name }) => {
    const field = fieldName(style, name);
    return field === name ? `this.${field} = ${name};` : `${field} = ${name};`;
  });
  return braced(style, "method", header, settings.join("\n"));
}

export function recordClass(style: Style, level: number, request: RecordRequest): RecordType | undefined {
  const fields = request.fields.map(({ name, type, isChanged }) => {
    return `${isChanged ? "" : "final "}${type} ${fieldName(style, name)};`;
  });
  const nested = nestedClass(style, level, request, `${fields.join("\n")}\n\n${constructorOf(style, request)}`);
  if (!nested) return undefined;
  const create = (values: string[]): string => `${nested.creation}(${values.join(", ")})`;
  return {
    definition: nested.definition,
    type: nested.type,
    create,
    declare: (local, values) => localOf(style, local, create(values), nested.type),
    access: (local, field) => `${local}.${fieldName(style, field)}`,
  };
}

export function cacheClass(style: Style, level: number, request: RecordRequest): Cache | undefined {
  const value = fieldName(style, "value");
  const isKnown = fieldName(style, "computed");
  const nested = nestedClass(style, level, request, `${request.fields[0]?.type} ${value};\nboolean ${isKnown};`);
  if (!nested) return undefined;
  return {
    definition: nested.definition,
    type: nested.type,
    declare: (local) => localOf(style, local, `${nested.creation}()`, nested.type),
    lookup(local, expression) {
      const filling = `${local}.${value} = ${expression};\n${local}.${isKnown} = true;`;
      return `${ifElse(style, `!${local}.${isKnown}`, filling)}\nreturn ${local}.${value};`;
    },
  };
}

/** An array or a list, for several values of one type. Primitives go into an array, since boxing would change `==` and overloads. */
export function sequence(style: Style, level: number, { fn, fields }: RecordRequest): Container | undefined {
  const type = fields[0]?.type;
  if (!type || fields.length < 2 || fields.some((field) => field.type !== type)) return undefined;
  const position = (name: string): number => fields.findIndex((field) => field.name === name);
  if (isPrimitive(type)) {
    return {
      definition: NO_PLAN,
      declare: (local, values) => localOf(style, local, `{ ${values.join(", ")} }`, `${type}[]`),
      access: (local, field) => `${local}[${position(field)}]`,
    };
  }
  const imports = importing(fn.root, ["Arrays", "List"]);
  if (!imports) return undefined;
  const typeArgument = level < FIRST_LEVEL_WITH_TARGET_TYPING && type.includes("?") ? `<${type}>` : "";
  return {
    definition: { splices: imports, names: [] },
    declare: (local, values) =>
      localOf(style, local, `Arrays.${typeArgument}asList(${values.join(", ")})`, `List<${type}>`),
    access: (local, field) => `${local}.get(${position(field)})`,
  };
}
