import { isLastUseInFile, isSettledName } from "../../../rewriting/analysis/file-names.js";
import { variableAt } from "../../../rewriting/analysis/variables.js";
import { type Dialect, UNCHECKED } from "../../../rewriting/dialect.js";
import type { Splice } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { classOf, decorated, functionOf, parametersOf, runningIn } from "../../../rewriting/tree/functions.js";
import { parse } from "../../../rewriting/tree/parse.js";
import { PYTHON_GRAMMAR } from "./grammar.js";
import { helperPlace } from "./helpers.js";
import { library } from "./library.js";
import { probing } from "./probing.js";
import { scoping } from "./scoping.js";
import { unusedDeclarations } from "./unused.js";
import { valueClassesIn } from "./value-classes.js";
import { writerFor } from "./writer.js";

const REFLECTION =
  /\b(locals|vars|dir)\(\)|\b(eval|exec|_getframe|currentframe|extract_stack)\(|\bstacklevel\b|\bwarn\(/;

/** The names in the patterns of a `match` are not resolved, so a function with one is left alone too. */
function isOpaque(fn: Code): boolean {
  const body = fn.field("body") ?? fn;
  const sharesNames = runningIn(body).some((code) => code.is("global_statement", "nonlocal_statement"));
  return sharesNames || REFLECTION.test(body.text) || body.has("match_statement");
}

function isNonlocal(use: Code): boolean {
  const statements = functionOf(use)?.all("nonlocal_statement") ?? [];
  return statements.some(({ parts }) => parts.some(({ text }) => text === use.text));
}

/** Whether an attribute could stand where this name is written to. */
function isPlainTarget({ parent }: Code): boolean {
  if (!parent?.is("assignment", "augmented_assignment", "pattern_list")) return false;
  return !parent.field("type") && !parent.parent?.is("for_statement");
}

function redirect(use: Code, expression: string): Splice | undefined {
  if (isNonlocal(use) || (scoping.roleOf(use)?.writes && !isPlainTarget(use))) return undefined;
  const interpolation = use.enclosing("Interpolation");
  // `{name=}` prints its own text, and before Python 3.12 an f-string cannot hold its own quotes.
  if (interpolation && (interpolation.hasToken("=") || /["']/.test(expression))) return undefined;
  return use.replacedBy(expression);
}

function plainParameters(fn: Code): Code[] | undefined {
  // A method's first parameter is its object.
  const given = parametersOf(fn).slice(classOf(fn) ? 1 : 0);
  const isPlainName = (parameter: Code): boolean =>
    parameter.is("Name") || (parameter.is("typed_parameter") && parameter.parts[0]?.is("Name") === true);
  return given.every(isPlainName) ? given : undefined;
}

export function readPython(text: string): Dialect {
  const root = parse(PYTHON_GRAMMAR, text);
  const write = writerFor(text);
  return {
    root,
    scoping,
    types: UNCHECKED,
    write,
    library,
    probing,
    valueClasses: valueClassesIn(root),
    isOpaque,
    helperPlace: (fn, cut) => helperPlace(write, fn, cut),
    // Any module may import a name, whatever it starts with. So only a function within a function is private.
    isPrivate: (fn) => decorated(fn) === fn && fn.parent?.parent === functionOf(fn),
    plainParameters,
    redirect,
    canReadLater: (name) => variableAt(scoping, name) !== undefined || isSettledName(name),
    isLastUse: (name, removed) => isLastUseInFile(scoping, name, removed),
    unusedDeclarations: (names, without = []) => unusedDeclarations(root, names, without),
  };
}
