import type { Code } from "./code.js";
import { assignment, lastName } from "./expressions.js";
import type { Kind } from "./grammar.js";
import { effectOf, statementsOf } from "./statements.js";

/** Code in these runs at another time than the code around them. */
export const CLOSURES: Kind[] = ["Function", "Class", "Members", "Lambda", "Generator"];

/** A function with statements, as against one that is a single expression or has no body. */
export function isFunction(code: Code): boolean {
  return code.is("Function") && (code.field("body")?.is("Block") ?? false);
}

export const functionOf = (code: Code): Code | undefined => code.ancestors.find(isFunction);

/** Whether the code is in a function that sets a new object up. */
export function isInConstructor(code: Code): boolean {
  const fn = functionOf(code);
  if (!fn) return false;
  const name = nameOf(fn);
  return /^(constructor|__(post_)?init__|__new__|[nN]ew([A-Z]\w*)?)$/.test(name) || name === classOf(fn)?.name;
}

export function parametersOf(fn: Code): Code[] {
  const list = fn.field("parameters") ?? fn.field("parameter");
  if (!list) return [];
  return list.is("Parameters") ? list.parts : [list];
}

/** The statements of a function, after its docstring or directives. */
export function bodyOf(fn: Code): Code[] {
  const statements = statementsOf(fn.field("body"));
  const first = statements.findIndex((statement) => !effectOf(statement)?.is("String"));
  return first < 0 ? [] : statements.slice(first);
}

/** A function's own name, or the name of what it is assigned to. */
export function nameOf(fn: Code): string {
  const { parent } = fn;
  if (fn.name || !parent) return fn.name;
  const assigned = assignment(parent);
  if (assigned?.value === fn) return lastName(assigned.target);
  if (!fn.fills("value")) return "";
  const key = parent.field("key") ?? parent.field("property") ?? parent.field("name");
  return key?.text ?? "";
}

/** A definition with its decorators. */
export function decorated(definition: Code): Code {
  return definition.parent?.is("Decorated") ? definition.parent : definition;
}

/** The class that has `fn` as a method. */
export function classOf(fn: Code): Code | undefined {
  const owner = decorated(fn).parent?.parent;
  return owner?.is("Class") ? owner : undefined;
}

/** The methods that stand beside this one, itself included. */
export function siblingMethods(method: Code): Code[] {
  const members = decorated(method).parent?.parts ?? [];
  return members.map((member) => member.field("definition") ?? member).filter((member) => member.is("Function"));
}

/** Where a function's header ends, before the brace or colon that opens its body. */
export function headerEnd(fn: Code): number {
  const body = fn.field("body");
  return fn.parts.findLast((part) => part !== body)?.end ?? fn.start;
}

/** The nodes that run when `code` does, which leaves out the insides of functions and classes. */
export function runningIn(code: Code): Code[] {
  let skipUntil = 0;
  return code.all().filter((each) => {
    if (each.start < skipUntil) return false;
    if (each.is("Function", "Class", "Members", "Lambda")) skipUntil = each.end;
    return true;
  });
}
