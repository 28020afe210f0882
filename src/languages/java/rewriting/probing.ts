import { type Variable, variablesIn } from "../../../rewriting/analysis/variables.js";
import { type Condition, type Feature, type Probing, UNREADABLE } from "../../../rewriting/probing.js";
import { wordsIn } from "../../../rewriting/text/lines.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { isCollection, isText } from "./jdk.js";
import { typeOfVariable } from "./locals.js";
import { fieldsOf, findClass, hasModifier, type JavaField, membersOf } from "./members.js";
import { scoping } from "./scoping.js";
import { erased, isPrimitive } from "./types.js";

/** A variable or a field that a probe can read. */
interface Subject {
  path: string;
  type: string;
  /** What must not be null for `path` to be read. */
  owners: string[];
}

function notNull(paths: string[]): Condition | undefined {
  if (paths.length === 0) return undefined;
  return {
    holds: paths.map((path) => `${path} != null`).join(" && "),
    fails: paths.map((path) => `${path} == null`).join(" || "),
  };
}

function sizeOf({ path, type }: Subject): string | undefined {
  if (type.endsWith("[]")) return `${path}.length`;
  if (isText(type)) return `${path}.length()`;
  return isCollection(type) ? `${path}.size()` : undefined;
}

function featuresOfSubject(subject: Subject, place: Code): Feature[] {
  const { path, type, owners } = subject;
  const itself = { subject: path, expression: path, guard: notNull(owners) };
  if (type === "boolean") return [{ ...itself, kind: "flag", opposite: `!${path}` }];
  if (type === "char") return [{ ...itself, kind: "character" }];
  if (type === "float" || type === "double") return [];
  if (isPrimitive(type)) return [{ ...itself, kind: "number" }];
  if (findClass(type, place)?.is("enum_declaration")) return [{ ...itself, kind: "constant", enumName: type }];

  const absence: Feature = { ...itself, kind: "absence", expression: `${path} == null`, opposite: `${path} != null` };
  const size = sizeOf(subject);
  return size
    ? [{ kind: "size", subject: path, expression: size, guard: notNull([...owners, path]) }, absence]
    : [absence];
}

/** Another thread may change a volatile field between the probe and the gate. */
function readableFields(body: Code | undefined): JavaField[] {
  const fields = body ? fieldsOf(body) : [];
  return fields.filter(
    ({ declaration }) => !hasModifier(declaration, "static") && !hasModifier(declaration, "volatile"),
  );
}

const MOST_FIELDS_OF_VARIABLE = 4;

function featuresOf(variable: Variable, place: Code, isNew: boolean): Feature[] {
  const { name } = variable;
  const type = typeOfVariable(variable);
  if (!type) return [];
  const declaration = findClass(erased(type), place);
  const fields = readableFields(declaration?.is("class_declaration") ? membersOf(declaration) : undefined);
  const subjects: Subject[] = fields
    .slice(0, MOST_FIELDS_OF_VARIABLE)
    .map((field) => ({ path: `${name}.${field.name}`, type: field.type, owners: isNew ? [] : [name] }));
  if (!isNew) subjects.unshift({ path: name, type, owners: [] });
  return subjects.flatMap((subject) => featuresOfSubject(subject, place));
}

/** The fields that the method uses come first. A constructor may not have set its fields yet. */
function featuresOfSelf(method: Code): Feature[] {
  if (!method.is("method_declaration") || hasModifier(method, "static")) return [];
  const locals = variablesIn(scoping, [method]).map(({ name }) => name);
  const words = wordsIn(method.text);
  return readableFields(method.parent)
    .filter(({ name }) => !locals.includes(name))
    .sort((a, b) => Number(words.has(b.name)) - Number(words.has(a.name)))
    .flatMap(({ name, type }) => featuresOfSubject({ path: name, type, owners: [] }, method));
}

function printedValue({ kind, expression }: Feature): string {
  if (kind === "character") return `(int) ${expression}`;
  if (kind === "constant") return `${expression} == null ? "${UNREADABLE}" : ${expression}.name()`;
  return kind === "flag" || kind === "absence" ? `${expression} ? 1 : 0` : expression;
}

function printed(feature: Feature): string {
  const text = `"" + (${printedValue(feature)})`;
  return feature.guard ? `(${feature.guard.holds} ? ${text} : "${UNREADABLE}")` : `(${text})`;
}

export const probing: Probing = {
  featuresOf,
  featuresOfSelf,
  probe: (place, features) =>
    `java.lang.System.err.printf("<${place}|%s>%n", ${features.map(printed).join(' + "|" + ')})`,
  // `printf` returns its stream, so the copy is never evaluated. It only gives the ternary the right type.
  around: (probe, copy) => ({ before: `(${probe} == null ? (${copy}) : `, after: ")" }),
};
