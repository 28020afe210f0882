import { type Code, METHODS, unwrapped } from "./code.js";
import { hasValueAt } from "./flow.js";
import { isCollection, isText } from "./library.js";
import { bodyOf, fieldsOf, findType, parametersOf } from "./members.js";
import { variableNoun } from "./naming/nouns.js";
import { callsTo, type Spot } from "./spots.js";
import { erased, isPrimitive } from "./types.js";
import { isParameter, isReassigned, type Variable, variableAt, variablesOf } from "./variables.js";

/** Something about the state at one place that can be read without failing or changing anything. */
export interface Feature {
  kind: "size" | "number" | "char" | "boolean" | "reference" | "enum";
  expression: string;
  /** What must not be null for `expression` to be read. */
  guards: string[];
  /** The variable or field that the feature is of. */
  subject: string;
  type: string;
  noun: string;
  /** Whether callers decide it, so that it is not the same in every run. */
  isInput: boolean;
}

type Subject = Pick<Feature, "subject" | "type" | "noun" | "guards" | "isInput"> & { isNullable: boolean };

const MOST_FEATURES = 14;

/** Whether `holds` is true of every variable that hands its value down to this one through private methods. */
function atSource(variable: Variable, holds: (source: Variable | Code) => boolean, depth = 0): boolean {
  const method = variable.declaration.enclosing(...METHODS);
  if (isReassigned(variable)) return false;
  if (!method?.has("private") || !isParameter(variable)) return holds(variable.initializer ?? variable);
  const position = parametersOf(method).indexOf(variable.declaration);
  const given = callsTo(method).flatMap((call) => call.arguments[position] ?? []);
  const mentions = method.source.split(new RegExp(`\\b${method.name}\\b`)).length - 1;
  if (depth > 12 || mentions !== given.length + 1) return false;
  return given.map(unwrapped).every((argument) => {
    const source = variableAt(argument);
    return source ? atSource(source, holds, depth + 1) : holds(argument);
  });
}

const isNew = (source: Variable | Code): boolean =>
  "kind" in source && source.is("object_creation_expression", "array_creation_expression");
const isOutside = (source: Variable | Code): boolean => !("kind" in source) && isParameter(source);

function subjectsFrom(variable: Variable, at: Code): Subject[] {
  const { name, type } = variable;
  if (!type) return [];
  const isMade = atSource(variable, isNew);
  const own = {
    subject: name,
    type,
    noun: variableNoun(variable),
    guards: [],
    isNullable: !isMade,
    isInput: atSource(variable, isOutside),
  };
  const declaration = findType(erased(type), at);
  const body = declaration?.is("class_declaration") ? bodyOf(declaration) : undefined;
  const fields = body ? fieldSubjects(body, `${name}.`, isMade ? [] : [name]) : [];
  return isMade && body ? fields : [own, ...fields];
}

function fieldSubjects(body: Code, prefix: string, guards: string[]): Subject[] {
  return fieldsOf(body)
    .filter(({ declaration }) => !declaration.has("static") && !declaration.has("volatile"))
    .map(({ name, type, declaration }) => ({
      subject: prefix + name,
      type,
      noun: variableNoun({ name, type }),
      guards,
      isNullable: true,
      isInput: type === "String" && declaration.has("final") && !declaration.text.includes("="),
    }));
}

function featuresOf(subject: Subject, at: Code): Feature[] {
  const { type, subject: name } = subject;
  const plain = (kind: Feature["kind"]): Feature => ({ ...subject, kind, expression: name });
  if (type === "boolean" || type === "char") return [plain(type)];
  if (isPrimitive(type)) return /^(float|double)$/.test(type) ? [] : [plain("number")];
  if (findType(type, at)?.is("enum_declaration")) return [plain("enum")];
  const measure = type.endsWith("[]") ? "length" : isText(type) ? "length()" : isCollection(type) ? "size()" : "";
  const size: Feature = {
    ...subject,
    kind: "size",
    expression: `${name}.${measure}`,
    guards: [...subject.guards, ...(subject.isNullable ? [name] : [])],
  };
  return measure ? [size, plain("reference")] : [plain("reference")];
}

/** The features that can be read where `at` begins. Those of values that the method uses come first. */
export function featuresAt({ method }: Spot, at: Code): Feature[] {
  const variables = variablesOf(method);
  const hasFields = method.is("method_declaration") && !method.has("static");
  const fields = (hasFields && method.parent ? fieldSubjects(method.parent, "", []) : []).filter(
    ({ subject }) => !variables.some(({ name }) => name === subject),
  );
  const isUsed = ({ subject }: Subject): number => Number(method.text.includes(subject));
  return [...variables.filter((each) => hasValueAt(each, at)).flatMap((each) => subjectsFrom(each, at)), ...fields]
    .sort((a, b) => isUsed(b) - isUsed(a))
    .flatMap((subject) => featuresOf(subject, at))
    .slice(0, MOST_FEATURES);
}
