import { assignerOf, assigns, isAssignedAt, isLiveAfter, readsEarlier } from "../analysis/flow.js";
import {
  isCaptured,
  isChangedByClosure,
  isStable,
  loopsAround,
  type Use,
  usesIn,
  usesOutside,
  type Variable,
  variablesIn,
  writesOf,
} from "../analysis/variables.js";
import type { DataFlow, Piece } from "../cut.js";
import { covers } from "../text/splices.js";
import { between, type Code } from "../tree/code.js";
import { CLOSURES } from "../tree/functions.js";
import { isListed } from "../tree/statements.js";
import type { Spot } from "./spots.js";

// Works out how values would enter and leave some code, if that code became a function.

/** Whether an exception in `code` may be handled within `fn`, which would then go on. */
export function isCaught(code: Code, fn: Code): boolean {
  return between(code, fn).some((each) => each.is("Try", "With"));
}

/** Whether a closure would end up with another variable than the code that it now shares this one with. */
function splitsClosure(variable: Variable, piece: Piece): boolean {
  const captures = variable.uses.filter((use) => isCaptured(variable, use));
  const isRepeated = loopsAround(piece.nodes[0], variable).length > 0;
  const movesWhole = usesOutside(variable, piece).length === 0 && !isRepeated;
  if (captures.length === 0 || movesWhole) return false;
  if (isChangedByClosure(variable)) return true;

  const closuresAround = ({ code }: Use): Code[] =>
    between(code, variable.scope).filter((each) => each.is(...CLOSURES));
  const writes = writesOf(variable);
  if (writes.some(({ code }) => covers(piece, code))) {
    // A function that is a statement of its own may be called from above its definition.
    const mayRunEarlier = (use: Use): boolean => use.code.start < piece.start || closuresAround(use).some(isListed);
    return !isStable(variable) || captures.some(mayRunEarlier);
  }
  const closureMoves = captures.some((use) => closuresAround(use).some((closure) => covers(piece, closure)));
  const mayRunLater = ({ code }: Use): boolean =>
    code.end > piece.start || (isRepeated && loopsAround(code, variable).length > 0);
  return closureMoves && writes.some(mayRunLater);
}

/** Whether a read can see what the variable held when the code at `first` threw an exception. */
function isReadAfterException(variable: Variable, read: Code, first: Code): boolean {
  const assigner = assignerOf(variable, read, variable.scope);
  const catcher = first.enclosing("Try", "With");
  if (!assigner || !catcher) return true;
  const body = catcher.field("body") ?? catcher;
  return covers(body, read) ? !covers(body, assigner) : assigner.start < body.end;
}

/** Whether the code that stays behind would behave otherwise, whatever is passed in and out. */
function isEntangled({ draft, fn }: Spot, variable: Variable, piece: Piece): boolean {
  const [first] = piece.nodes;
  const inside = usesIn(variable, piece);
  const outside = usesOutside(variable, piece);
  if (splitsClosure(variable, piece)) return true;
  if (inside.some((use) => use.erases) && outside.length > 0) return true;

  // A handler would see the value from before the call, and not the one at the time of the exception.
  const isSeenByHandler = (use: Use): boolean => use.reads && isReadAfterException(variable, use.code, first);
  if (inside.some((use) => use.writes) && isCaught(first, fn) && outside.some(isSeenByHandler)) return true;

  // Code that ends the function hands nothing back, so it must not take away a declaration that other code needs.
  const takesDeclaration = draft.dialect.scoping.hasDeclarations && inside.some((use) => use.declares);
  const needsDeclaration = (use: Use): boolean =>
    !use.declares && (use.writes || !assignerOf(variable, use.code, variable.scope));
  return piece.endsFunction && takesDeclaration && outside.some(needsDeclaration);
}

function isOutput(variable: Variable, piece: Piece, isDeclaredInside: boolean): boolean {
  if (piece.endsFunction) return false;
  const outside = usesOutside(variable, piece);
  if (isDeclaredInside && outside.some((use) => use.writes && !use.declares)) return true;
  if (!usesIn(variable, piece).some((use) => use.writes)) return false;
  return isLiveAfter(variable, piece, piece.nodes[0]) || outside.some((use) => isCaptured(variable, use));
}

/** Undefined if the piece cannot become a function without a change in behaviour. */
export function dataFlowOf(spot: Spot, piece: Piece): DataFlow | undefined {
  const { scoping } = spot.draft.dialect;
  const [first] = piece.nodes;
  const flow: DataFlow = { inputs: [], outputs: [], scratch: [] };
  for (const variable of variablesIn(scoping, piece.nodes)) {
    const crossesEdge = covers(spot.fn, variable.scope) && !covers(piece, variable.scope);
    if (!crossesEdge) continue;
    if (isEntangled(spot, variable, piece)) return undefined;

    const isDeclaredInside = scoping.hasDeclarations && usesIn(variable, piece).some((use) => use.declares);
    const goesOut = isOutput(variable, piece, isDeclaredInside);
    const mayKeepValue = goesOut && !piece.nodes.some((node) => assigns(variable, node));
    const comesIn = readsEarlier(variable, piece) || mayKeepValue;
    if (goesOut) flow.outputs.push(variable);

    if (isDeclaredInside) {
      // A variable that only this code uses is as empty in the new function as it was here.
      const isShared = usesOutside(variable, piece).length > 0 || loopsAround(first, variable).length > 0;
      if (comesIn && isShared) return undefined;
    } else if (comesIn) {
      if (!scoping.isHoisted(variable) && !isAssignedAt(variable, first)) return undefined;
      flow.inputs.push(variable);
    } else if (scoping.hasDeclarations) {
      flow.scratch.push(variable);
    }
  }
  return flow;
}
