import { covers, type Span } from "../text/splices.js";
import { between, type Code } from "../tree/code.js";
import { isLogical } from "../tree/expressions.js";
import { bodyOf, CLOSURES } from "../tree/functions.js";
import { alternativesOf, JUMPS, statementsAfter, statementsBefore, statementsOf } from "../tree/statements.js";
import { loopsAround, usesIn, type Variable, writesOf } from "./variables.js";

// Follows the ways in which control and values move through a function. Each answer errs on the safe side.

/** Whether every way through the statement passes a simple statement for which `holds`. */
function always(statement: Code | undefined, holds: (simple: Code) => boolean): boolean {
  if (!statement) return false;
  const inner = (code: Code | undefined): boolean => always(code, holds);
  if (statement.is("Block", "Else")) return statementsOf(statement).some(inner);
  if (statement.is("ElseIf")) return inner(statement.field("consequence"));
  if (statement.is("If")) {
    const alternatives = alternativesOf(statement);
    const last = alternatives.at(-1);
    const coversAllCases = last !== undefined && !last.is("ElseIf");
    return coversAllCases && [statement.field("consequence"), ...alternatives].every(inner);
  }
  if (statement.is("Try")) {
    const handlers = statement.parts.filter((part) => part.is("Handler"));
    const holdsOnSuccess = inner(statement.field("body")) || inner(statement.part("Else"));
    return holdsOnSuccess && handlers.every((handler) => inner(handler.parts.at(-1)));
  }
  return holds(statement);
}

/** Whether the code after the statement is never reached from it. */
export const leaves = (statement: Code): boolean => always(statement, (simple) => simple.is(...JUMPS));

/** Whether nothing of the function runs after the statement. */
export function isLast(fn: Code, statement: Code): boolean {
  if (statement === bodyOf(fn).at(-1)) return true;
  const { parent } = statement;
  if (!parent || statementsAfter(statement).length > 0) return false;
  return parent.is("Block", "If", "ElseIf", "Else") && isLast(fn, parent);
}

/** Whether a `break` or a `continue` goes to somewhere outside the span. */
export function jumpsOut(jump: Code, span: Span): boolean {
  const label = jump.parts[0]?.text;
  const target = jump.ancestors.find((each) => {
    if (label) return each.is("Labeled") && each.parts[0]?.text === label;
    if (each.is("Switch")) return jump.is("Break");
    return each.is("Loop") && covers(each.field("body") ?? each, jump);
  });
  return !covers(span, target);
}

/** Whether some parts of the expression may not be evaluated. */
function isConditional(code: Code): boolean {
  return code.is("Ternary", "Comprehension", "Switch", ...CLOSURES) || isLogical(code) || !!code.part("OptionalChain");
}

/** Whether the variable has a new value whenever an expression or a simple statement has run. */
function surelyWrites(variable: Variable, code: Code | undefined): boolean {
  if (!code) return false;
  const writes = usesIn(variable, code).filter((use) => use.writes && !use.erases);
  // A definition writes its own name, and its body does not run yet.
  if (code.is(...CLOSURES, "Decorated")) return writes.some((use) => use.code.fills("name"));
  return !isConditional(code) && writes.some((use) => !between(use.code, code).some(isConditional));
}

/** The clause of a `With` that opens its resources. */
const resourcesOf = (statement: Code): Code | undefined => (statement.is("With") ? statement.parts[0] : undefined);

/** Whether the variable has been given a value whenever the code after the statement is reached from it. */
export function assigns(variable: Variable, statement: Code): boolean {
  if (usesIn(variable, statement).length === 0 && !statement.is(...JUMPS)) return false;
  return always(statement, (simple) => {
    if (simple.is(...JUMPS)) return true;
    if (simple.is("ExpressionStatement", "Declaration", "Import", "Decorated", ...CLOSURES)) {
      return surelyWrites(variable, simple);
    }
    return surelyWrites(variable, simple.field("initializer") ?? resourcesOf(simple));
  });
}

/** The parts of `parent` that have run whenever its part `code` does. */
function headersOf(parent: Code, code: Code): (Code | undefined)[] {
  if (parent.is("Declaration")) return parent.parts.filter(({ end }) => end <= code.start);
  if (parent.is("With")) return code.fills("body") ? [resourcesOf(parent)] : [];
  if (!parent.is("If", "ElseIf", "Loop")) return [];
  const headers = [parent.field("initializer"), parent.field("condition")];
  const earlier = headers.filter((part) => part && part.end <= code.start);
  return code.fills("body") ? [...earlier, parent.field("left")] : earlier;
}

/** Whether `holder` gives the variable a value before its body runs, as a function does for its parameters. */
function bindsOnEntry(holder: Code, inner: Code, variable: Variable): boolean {
  const isScope = holder === variable.scope;
  if (isScope && holder.is("Comprehension", "Generator")) return true;
  const hasHeader = holder.is("Handler") || (isScope && holder.is("Loop", "Try", ...CLOSURES));
  if (!hasHeader) return false;
  const body = holder.field("body") ?? inner;
  return writesOf(variable).some(({ code }) => covers(holder, code) && code.end <= body.start);
}

/** The nearest code in `within` that surely gives the variable a value before `point` runs. */
export function assignerOf(variable: Variable, point: Code, within: Span): Code | undefined {
  for (let code = point; code.parent && covers(within, code); code = code.parent) {
    const { parent } = code;
    const earlier = statementsBefore(code).findLast((each) => covers(within, each) && assigns(variable, each));
    if (earlier) return earlier;
    if (!covers(within, parent)) return undefined;
    const header = headersOf(parent, code).find((each) => surelyWrites(variable, each));
    if (header) return header;
    if (bindsOnEntry(parent, code, variable)) return parent;
  }
  return undefined;
}

/** Whether the variable has surely been given a value where `place` begins, and still has it. */
export function isAssignedAt(variable: Variable, place: Code): boolean {
  // A handler erases its variable only when it ends, and that is outside the code which may use it.
  const mayBeErased = variable.uses.some(({ erases, code }) => erases && !code.enclosing("Handler"));
  return !mayBeErased && assignerOf(variable, place, variable.scope) !== undefined;
}

/** Whether the code in `span` can read a value that the variable had before. */
export function readsEarlier(variable: Variable, span: Span): boolean {
  return usesIn(variable, span).some((use) => use.reads && !assignerOf(variable, use.code, span));
}

/** Whether the value that the variable has at the end of `span` can still be read. `first` is the span's first node. */
export function isLiveAfter(variable: Variable, span: Span, first: Code): boolean {
  const loops = loopsAround(first, variable);
  return variable.uses.some(({ code, reads }) => {
    const sharedLoops = loops.filter((loop) => covers(loop, code));
    const canRunLater = code.start >= span.end || sharedLoops.length > 0;
    if (!reads || !canRunLater) return false;
    const assigner = assignerOf(variable, code, variable.scope);
    if (!assigner || sharedLoops.some((loop) => !covers(loop, assigner))) return true;
    return code.start >= span.end && assigner.start < span.end;
  });
}
