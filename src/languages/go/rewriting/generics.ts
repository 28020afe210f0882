import { wordsIn } from "../../../rewriting/text/lines.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { closure } from "../../../support/collections.js";
import { topLevelOf } from "./grammar.js";
import { packageOf, receiverTypeName } from "./package.js";
import { receiverTypeParameters, type TypeParameter, typeParameterNamesAt, typeParametersOf } from "./types/shapes.js";
import { writable } from "./types/types.js";

/** The type parameters that code in a function can name. A method takes their constraints from its receiver's type. */
function typeParametersAt(place: Code): TypeParameter[] | undefined {
  const fn = topLevelOf(place);
  const names = receiverTypeParameters(fn);
  if (names.length === 0) return typeParametersOf(fn);
  const declared = typeParametersOf(packageOf(fn).find("types", receiverTypeName(fn)));
  const keepsNames = names.every((name, index) => declared[index]?.name === name);
  return keepsNames ? declared : undefined;
}

/** The type parameters that a new declaration needs in order to hold `text`. Undefined if they cannot be written. */
export function typeParametersFor(text: string, place: Code): TypeParameter[] | undefined {
  const words = wordsIn(text);
  if (!typeParameterNamesAt(place).some((name) => words.has(name))) return [];
  const all = typeParametersAt(place);
  if (!all) return undefined;
  const namedIn = (code: string): TypeParameter[] => all.filter(({ name }) => wordsIn(code).has(name));
  const needed = closure(namedIn(text), ({ constraint }) => namedIn(constraint));
  const canBeWritten = ({ constraint }: TypeParameter): boolean =>
    writable(`interface{ ${constraint} }`, place) !== undefined;
  return [...needed].every(canBeWritten) ? all.filter((each) => needed.has(each)) : undefined;
}

/** Whether code at `place` has these very type parameters. */
export function hasTypeParameters(place: Code, parameters: TypeParameter[]): boolean {
  const own = typeParametersAt(place) ?? [];
  return parameters.every(({ name, constraint }) =>
    own.some((each) => each.name === name && each.constraint === constraint),
  );
}

const bracketed = (items: string[]): string => (items.length > 0 ? `[${items.join(", ")}]` : "");

/** Such as `[K comparable, V any]`. */
export const typeParameterList = (parameters: TypeParameter[]): string =>
  bracketed(parameters.map(({ name, constraint }) => `${name} ${constraint}`));

/** Such as `[K, V]`. */
export const typeArgumentList = (parameters: TypeParameter[]): string => bracketed(parameters.map(({ name }) => name));
