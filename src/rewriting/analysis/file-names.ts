import { escapeRegExp } from "../../support/text.js";
import { covers, type Span } from "../text/splices.js";
import { type Code, occurrencesOf } from "../tree/code.js";
import { isCallee, isConstant, plainAssignment } from "../tree/expressions.js";
import { type Scoping, variablesIn } from "./variables.js";

// For languages in which imports and functions are names of the file, and a function can be defined in any block.

/** Whether an import or a function of the file would have no use left without the code in `removed`. */
export function isLastUseInFile(scoping: Scoping, name: Code, removed: Span): boolean {
  if (!scoping.roleOf(name)?.reads) return false;
  const mentions = occurrencesOf(name.root, name.text).filter((code) => code.is("Name") && scoping.roleOf(code));
  const [only, ...others] = mentions.filter((code) => !covers(removed, code));
  if (!only || others.length > 0) return false;
  return !scoping.roleOf(only)?.reads || only.enclosing("Import") !== undefined;
}

/** The one place outside `without` that has this word. A comment or a string that has it counts as a place. */
export function soleMentionOf(root: Code, word: string, without: Span[]): Code | undefined {
  const pattern = new RegExp(`(?<![\\w$])${escapeRegExp(word)}(?![\\w$])`, "g");
  const places = [...root.source.matchAll(pattern)].map(({ index }) => ({ start: index, end: index + word.length }));
  const [only, ...others] = places.filter((place) => !without.some((span) => covers(span, place)));
  const code = only && others.length === 0 ? root.at(only.start) : undefined;
  return code?.is("Name") ? code : undefined;
}

/** Whether a name that is no variable is unlikely to change while a statement runs. */
export function isSettledName(name: Code): boolean {
  return isCallee(name) || isConstant(name) || plainAssignment(name.parent)?.target === name;
}

/** The innermost scope outside `fn` that has a variable which the nodes use. */
export function neededScope(scoping: Scoping, fn: Code, nodes: Code[]): Code | undefined {
  const scopes = variablesIn(scoping, nodes).map(({ scope }) => scope);
  return fn.ancestors.find((ancestor) => scopes.includes(ancestor));
}

/** The outermost statement within `scope` that holds `code`. A new definition can stand beside it. */
export function hostWithin(scope: Code, code: Code): Code | undefined {
  return [code, ...code.ancestors].findLast(({ parent }) => {
    if (!parent?.parent) return parent === scope;
    const isCase = parent.parent.parent?.is("Switch") ?? false;
    return parent.is("Block") && !isCase && covers(scope, parent);
  });
}
