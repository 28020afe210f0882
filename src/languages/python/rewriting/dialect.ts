import { Code } from "../../../rewriting/code.js";
import type { Dialect } from "../../../rewriting/scripting/dialect.js";
import { decorated, functionOf, runningIn } from "../../../rewriting/scripting/shapes.js";
import { UNCHECKED } from "../../../rewriting/scripting/unchecked.js";
import { endOf, parseAs, type Splice, startOf, unreadableIn } from "../../../rewriting/syntax.js";
import { homeFor } from "./homes.js";
import { probing } from "./probing.js";
import { scoping } from "./scoping.js";
import { writerFor } from "./writer.js";

const REFLECTION =
  /\b(locals|vars|dir)\(\)|\b(eval|exec|_getframe|currentframe|extract_stack)\(|\bstacklevel\b|\bwarn\(/;

/** The names in a `match` statement's patterns are not resolved, so such a function is left alone too. */
function isOpaque(fn: Code): boolean {
  const own = fn.field("body") ?? fn;
  return (
    REFLECTION.test(own.text) ||
    own.all("match_statement").length > 0 ||
    runningIn(own).some((code) => code.is("global_statement", "nonlocal_statement"))
  );
}

function redirect(use: Code, expression: string): Splice | undefined {
  const role = scoping.roleOf(use);
  if (
    functionOf(use)
      ?.all("nonlocal_statement")
      .some(({ parts }) => parts.some(({ text }) => text === use.text))
  )
    return undefined;
  const quoted = use.enclosing("interpolation");
  // `{name=}` prints its own text, and before Python 3.12 an f-string cannot hold its own quotes.
  if (quoted && (quoted.hasToken("=") || /["']/.test(expression))) return undefined;
  const isAssigned =
    use.parent?.is("assignment", "augmented_assignment", "pattern_list") &&
    !use.parent.field("type") &&
    !use.parent.parent?.is("for_statement");
  return role?.writes && !isAssigned ? undefined : use.replacedBy(expression);
}

export function python(text: string): Dialect {
  const tree = parseAs("python", text);
  const root = Code.of(tree, text);
  const write = writerFor(root);
  return {
    root,
    unreadable: unreadableIn(tree).map((node) => ({ start: startOf(node), end: endOf(node) })),
    scoping,
    write,
    types: UNCHECKED,
    probing,
    isOpaque,
    homeFor: (fn, cut) => homeFor(root, write, fn, cut),
    // Any module may import a name, whatever it starts with.
    isPrivate: (fn) => decorated(fn) === fn && fn.parent?.parent === functionOf(fn),
    redirect,
  };
}
