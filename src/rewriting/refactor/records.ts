import { isAssignedAt } from "../analysis/flow.js";
import { isCaptured, isStable, type Use, usesIn, type Variable } from "../analysis/variables.js";
import { covers, type Span, type Splice } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { isCallee, selfNameAt } from "../tree/expressions.js";
import { restOfBlock } from "../tree/statements.js";
import type { Container, Plan, RecordRequest } from "../writer.js";
import type { Spot } from "./spots.js";

// Moves variables into the fields of an object. Five operators do that, each in its own way.

/** Whether it is an ordinary value, and not an object that an operator made or that a method belongs to. */
export function isPlain({ draft, fn }: Spot, { name }: Variable): boolean {
  const isOwnObject = name === selfNameAt(fn) || name === "cls";
  return !isOwnObject && !name.startsWith("_") && !draft.made.has(name);
}

/** Whether a type checker would know as much about a field as it does about this variable. */
export function keepsTypeAsField({ draft }: Spot, variable: Variable): boolean {
  const { types } = draft.dialect;
  if (!types.isChecked) return true;
  return !types.isNarrowed(variable) && types.ofVariable(variable, variable.scope) !== undefined;
}

/** Puts `expression` in the place of each use. Undefined if one of them cannot take it. */
function redirecting(spot: Spot, variable: Variable, uses: Use[], expression: string): Splice[] | undefined {
  const { redirect, types } = spot.draft.dialect;
  // A type checker forgets what it knew of a field once that is read in a closure.
  if (types.isNarrowed(variable) && uses.some((use) => isCaptured(variable, use))) return undefined;
  if (uses.some((use) => use.erases)) return undefined;
  const splices = uses.map((use) => redirect(use.code, expression));
  return splices.every((splice) => splice !== undefined) ? splices : undefined;
}

export function canRedirect(spot: Spot, variable: Variable, uses: Use[]): boolean {
  // A function that is called through a field would get that field's object as its own.
  if (uses.some(({ code }) => isCallee(code))) return false;
  return redirecting(spot, variable, uses, "object.field") !== undefined;
}

/** A variable that becomes a field, and the uses that will go through that field. */
export interface FieldVariable {
  variable: Variable;
  uses: Use[];
}

/** The edits that send each member's uses through an object. */
export function redirectingAll(
  spot: Spot,
  members: FieldVariable[],
  local: string,
  record: Container,
): Plan | undefined {
  const splices: Splice[] = [];
  for (const { variable, uses } of members) {
    const edits = redirecting(spot, variable, uses, record.access(local, variable.name));
    if (!edits) return undefined;
    splices.push(...edits);
  }
  return { splices, names: [local] };
}

/** Asks for a class that holds the members, for the variable `local`. Their types are those that they have at `place`. */
export function recordRequest(
  spot: Spot,
  members: FieldVariable[],
  names: string[],
  place: Span,
  local: string | undefined,
): RecordRequest | undefined {
  const { write, types } = spot.draft.dialect;
  const className = local && spot.draft.freeName(names, write.className, [local]);
  if (!className) return undefined;
  const fields = members.map(({ variable, uses }) => ({
    name: variable.name,
    type: types.ofVariable(variable, place),
    isChanged: uses.some((use) => use.writes),
  }));
  return { fn: spot.fn, className, fields };
}

const MOST_COMPANIONS = 2;

/**
 * The variables that can be copied into an object which `statement` makes, to keep a lone value company.
 * They never change, and the rest of the block reads them.
 */
export function companionsAfter(spot: Spot, statement: Code, candidates: Variable[]): FieldVariable[] {
  const { draft, fn } = spot;
  const rest = { start: statement.end, end: restOfBlock(statement).end };
  const fits = ({ variable, uses }: FieldVariable): boolean => {
    if (!covers(fn, variable.scope) || !isPlain(spot, variable) || !keepsTypeAsField(spot, variable)) return false;
    if (!isStable(variable) || !isAssignedAt(variable, statement)) return false;
    if (uses.every(({ code }) => draft.isHidden(code)) || uses.some((use) => isCaptured(variable, use))) return false;
    return canRedirect(spot, variable, uses);
  };
  const members = candidates.map((variable) => ({ variable, uses: usesIn(variable, rest) }));
  return members.filter(fits).slice(0, MOST_COMPANIONS);
}
