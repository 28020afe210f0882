import { variableAt, variablesIn } from "../../../rewriting/analysis/variables.js";
import type { Dialect } from "../../../rewriting/dialect.js";
import { wordsIn } from "../../../rewriting/text/lines.js";
import { covers, type Span } from "../../../rewriting/text/splices.js";
import { type Code, occurrencesOf } from "../../../rewriting/tree/code.js";
import { startWithComments } from "../../../rewriting/tree/comments.js";
import { parametersOf } from "../../../rewriting/tree/functions.js";
import { topLevelOf } from "./grammar.js";
import { helperPlace } from "./helpers.js";
import { layout } from "./layout.js";
import { library } from "./library.js";
import { canReadLater, redirect } from "./movable.js";
import { NO_NEIGHBOURS, namesOfSpec, packageOf, parseInPackage, receiverTypeName } from "./package.js";
import { probing } from "./probing.js";
import { scoping } from "./scoping.js";
import { GO_TYPES } from "./types/types.js";
import { writerFor } from "./writer.js";

const isExported = (name: string): boolean => !/^[a-z_]/.test(name);

/** The parser takes `handlers[i](x)` for a conversion to a generic type, and then the variables in it look like types. */
function hidesVariables(declaration: Code): boolean {
  const locals = variablesIn(scoping, [declaration]).map(({ name }) => name);
  const doubtful = declaration.all("type_conversion_expression", "type_instantiation_expression");
  const types = doubtful.flatMap((code) => code.parts.filter((part) => part.is("Type")));
  return types.some((type) => [...wordsIn(type.text)].some((word) => locals.includes(word)));
}

/** A compiler directive, a look at the stack, or pointer arithmetic, which must not be split over calls. */
const RELIES_ON_FORM = /^\/\/go:(?!generate|noinline)|\bruntime\.(Callers?|Stack)\(|\bunsafe\.Pointer\(/m;

function isOpaque(fn: Code): boolean {
  const declaration = topLevelOf(fn);
  if (RELIES_ON_FORM.test(fn.source.slice(startWithComments(declaration), declaration.end))) return true;
  // A `goto` cannot jump over a new variable, and a local type has no name elsewhere.
  return declaration.has("Goto", "type_declaration") || hidesVariables(declaration);
}

/** A method may be what makes its type fit an interface, so only a function is private. */
function isPrivate(fn: Code): boolean {
  return fn.is("function_declaration") && !isExported(fn.name) && !packageOf(fn).isMentionedElsewhere(fn.name);
}

function plainParameters(fn: Code): Code[] | undefined {
  const parameters = parametersOf(fn);
  const isPlain = (parameter: Code): boolean =>
    parameter.is("parameter_declaration") && namesOfSpec(parameter).length === 1;
  return parameters.every(isPlain) ? parameters : undefined;
}

/** The compiler refuses an unused import, and an unused function would point at the bug. */
function isLastUse(name: Code, removed: Span): boolean {
  const goPackage = packageOf(name);
  const fn = goPackage.find("functions", name.text);
  const mentions = occurrencesOf(name.root, name.text).filter((mention) => !covers(removed, mention));
  if (fn) return fn.root === name.root && isPrivate(fn) && mentions.every((mention) => covers(fn, mention));
  if (goPackage.importPath(name.text) === undefined) return false;
  const usesImport = (mention: Code): boolean =>
    mention.is("Name") && !variableAt(scoping, mention) && (mention.parent?.is("Member", "qualified_type") ?? false);
  return !mentions.some(usesImport);
}

export function readGo(text: string, neighbours = NO_NEIGHBOURS): Dialect {
  const root = parseInPackage(text, neighbours);
  return {
    root,
    scoping,
    types: GO_TYPES,
    write: writerFor(root),
    library,
    probing,
    isOpaque,
    helperPlace,
    isPrivate,
    plainParameters,
    redirect,
    canReadLater,
    isLastUse,
    ownerName: (fn) => receiverTypeName(topLevelOf(fn)) || undefined,
    layout,
  };
}
