import type { Dialect } from "../../../rewriting/dialect.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { parametersOf } from "../../../rewriting/tree/functions.js";
import { parse } from "../../../rewriting/tree/parse.js";
import { JAVA_GRAMMAR } from "./grammar.js";
import { helperPlace } from "./helpers.js";
import { library } from "./library.js";
import { hasModifier } from "./members.js";
import { canReadLater, redirect } from "./movable.js";
import { probing } from "./probing.js";
import { scoping } from "./scoping.js";
import { readStyle } from "./style.js";
import { JAVA_TYPES } from "./types.js";
import { isLastUse, unusedDeclarations } from "./unused.js";
import { valueClassesIn } from "./value-classes.js";
import { writerFor } from "./writer.js";

/** The oldest version of Java that a current compiler supports. */
const DEFAULT_LEVEL = 8;

/** A local class cannot be named outside its method, and the parameters of a compact constructor are implied. */
function isOpaque(method: Code): boolean {
  return method.has("Class") || method.is("compact_constructor_declaration");
}

function plainParameters(method: Code): Code[] | undefined {
  const parameters = parametersOf(method);
  const isPlain = (parameter: Code): boolean => parameter.is("formal_parameter") && !parameter.has("Decorator");
  return parameters.every(isPlain) ? parameters : undefined;
}

export function readJava(text: string, level = DEFAULT_LEVEL): Dialect {
  const root = parse(JAVA_GRAMMAR, text);
  const style = readStyle(text);
  return {
    root,
    scoping,
    types: JAVA_TYPES,
    write: writerFor(style, level),
    library,
    probing,
    valueClasses: valueClassesIn(root),
    isOpaque,
    helperPlace: (method, cut) => helperPlace(style, level, method, cut),
    isPrivate: (method) => method.is("method_declaration") && hasModifier(method, "private"),
    plainParameters,
    redirect,
    canReadLater,
    isLastUse,
    unusedDeclarations: (names, without = []) => unusedDeclarations(root, names, without),
  };
}
