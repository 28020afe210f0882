import { type Variable, variablesIn } from "../../../rewriting/analysis/variables.js";
import { type Condition, type Feature, type Probing, UNREADABLE } from "../../../rewriting/probing.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { selfNameAt } from "../../../rewriting/tree/expressions.js";
import { topLevelOf } from "./grammar.js";
import { packageOf } from "./package.js";
import { isDeclaredInMarker, isLocalConstant, scoping } from "./scoping.js";
import { typeOfVariable } from "./types/inference.js";
import { fieldsOf } from "./types/members.js";
import { basicTypeOf, canBeNil, pointedType, shapeOf } from "./types/shapes.js";

/** The narrower types are left out, since a round bound such as 256 does not fit them all. */
const NUMBER_TYPES = /^u?int(32|64)?$/;
const MOST_FIELDS_OF_VARIABLE = 4;

/** A variable or a field that a probe can read. */
interface Subject {
  path: string;
  type: string | undefined;
  /** What must hold for `path` to be read. */
  guard?: Condition | undefined;
}

function featuresOfSubject({ path, type, guard }: Subject, place: Code): Feature[] {
  const itself = { subject: path, expression: path, guard };
  const basic = basicTypeOf(type, place);
  if (basic === "bool") return [{ ...itself, kind: "flag", opposite: `!${path}` }];
  if (basic === "byte" || basic === "rune") return [{ ...itself, kind: "character" }];
  if (NUMBER_TYPES.test(basic)) return [{ ...itself, kind: "number" }];
  if (basic === "string" || shapeOf(type, place)?.is("slice_type", "map_type")) {
    return [{ ...itself, kind: "size", expression: `len(${path})` }];
  }
  return canBeNil(type, place)
    ? [{ ...itself, kind: "absence", expression: `${path} == nil`, opposite: `${path} != nil` }]
    : [];
}

/** The fields that the function names. It may hold no lock for the others, which another goroutine may be changing. */
function fieldSubjects(name: string, type: string | undefined, place: Code, canBeMissing: boolean): Subject[] {
  const pointed = pointedType(type, place);
  const guard = pointed && canBeMissing ? { holds: `${name} != nil`, fails: `${name} == nil` } : undefined;
  const fn = topLevelOf(place);
  if (/\.R?Lock\(|\batomic\./.test(fn.text)) return [];
  const used = new Set(fn.all("Member").map(({ text }) => text));
  return fieldsOf(shapeOf(pointed ?? type, place))
    .map((field) => ({ path: `${name}.${field.name}`, type: field.type, guard }))
    .filter(({ path }) => used.has(path))
    .slice(0, MOST_FIELDS_OF_VARIABLE);
}

/** Whether the predeclared functions that a probe calls have their usual meaning. */
function canProbe(place: Code): boolean {
  const locals = variablesIn(scoping, [topLevelOf(place)]).map(({ name }) => name);
  return ["print", "len"].every((name) => !locals.includes(name) && !packageOf(place).declares(name));
}

function featuresOf(variable: Variable, place: Code, isNew: boolean): Feature[] {
  if (!canProbe(place) || isLocalConstant(variable) || isDeclaredInMarker(variable)) return [];
  const { name } = variable;
  const type = typeOfVariable(variable, place);
  const fields = fieldSubjects(name, type, place, !isNew);
  const subjects = isNew ? fields : [{ path: name, type }, ...fields];
  return subjects.flatMap((subject) => featuresOfSubject(subject, place));
}

/** A method can be called on a nil pointer, so its fields have a guard too. */
function featuresOfSelf(fn: Code): Feature[] {
  const namesakes = variablesIn(scoping, [topLevelOf(fn)]).filter(({ name }) => name === selfNameAt(fn));
  const [receiver, other] = namesakes;
  if (!receiver || other) return [];
  return featuresOf(receiver, fn, false).filter(({ expression }) => expression !== `${receiver.name} == nil`);
}

function printing({ kind, expression, guard }: Feature): string {
  const isTruth = kind === "flag" || kind === "absence";
  const value = isTruth ? `if ${expression} { print("|1") } else { print("|0") }` : `print("|", ${expression})`;
  return guard ? `if ${guard.holds} { ${value} } else { print("|${UNREADABLE}") }` : value;
}

export const probing: Probing = {
  featuresOf,
  featuresOfSelf,
  // The predeclared `print` writes to standard error, and needs no import.
  probe: (place, features) => `{ print("<${place}"); ${features.map(printing).join("; ")}; print(">\\n") }`,
};
