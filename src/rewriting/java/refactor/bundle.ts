import type { Splice } from "../syntax.js";
import { type Carrier, carrierFor, fieldName, type Slot } from "./carrier.js";
import type { Code, Span } from "./code.js";
import { usesIn } from "./cuts.js";
import { hasValueAt } from "./flow.js";
import { declaringBefore, type Typed } from "./hoist.js";
import { classNames } from "./naming/classes.js";
import type { Spot } from "./spots.js";
import { local } from "./style.js";
import { isMovable, isReassigned, variablesOf } from "./variables.js";

export interface Bundle {
  /** The object is made just before this statement. */
  at: Code;
  /** Locals declared at or after `at`, which become fields. */
  moved: Typed[];
  /** Variables that never change, which the constructor copies. */
  copied: Typed[];
  /** What the name of the class may end in. */
  endings: string[];
}

/** From a statement to the end of its block. */
export const restOfBlock = (statement: Code): Span => ({ start: statement.start, end: statement.parent?.end ?? 0 });

/** The variables that a copy made just before the statement can stand for, the most used from there on first. */
export function copiableAt(spot: Spot, statement: Code): Typed[] {
  const reads = (variable: Typed): number =>
    usesIn(variable, restOfBlock(statement)).filter((use) => !spot.draft.isHidden(use)).length;
  return variablesOf(spot.method)
    .filter((variable) => hasValueAt(variable, statement) && !isReassigned(variable))
    .filter((variable) => isMovable(variable, spot.method))
    .filter((variable) => reads(variable) > 0)
    .sort((a, b) => reads(b) - reads(a));
}

export const inTextOrder = (variables: Typed[]): Typed[] => variables.toSorted((a, b) => a.scope.start - b.scope.start);

function redeclaring({ declaration, initializer }: Typed, field: string): Splice {
  if (initializer) return { start: declaration.start, end: initializer.parent?.field("name")?.end ?? 0, text: field };
  const space = /^\s*/.exec(declaration.source.slice(declaration.end))?.[0] ?? "";
  return { start: declaration.start, end: declaration.end + space.length, text: "" };
}

export function bundling(spot: Spot, bundle: Bundle): { carrier: Carrier; splices: Splice[] } | undefined {
  const { style } = spot.draft;
  const [copied, moved] = [inTextOrder(bundle.copied), inTextOrder(bundle.moved)];
  if (moved.some(({ initializer }) => initializer?.parent?.field("dimensions"))) return undefined;
  const slot =
    (isGiven: boolean) =>
    ({ name, type }: Typed): Slot => ({ name, type, isGiven, isFinal: isGiven });
  const carrier = carrierFor(spot, {
    names: classNames(spot, [...moved, ...copied], bundle.endings),
    slots: [...copied.map(slot(true)), ...moved.map(slot(false))],
  });
  if (!carrier) return undefined;
  const field = ({ name }: Typed): string => `${carrier.variable}.${fieldName(style, name)}`;
  const creation = `${carrier.creation}(${copied.map(({ name }) => name).join(", ")})`;
  const splices = [
    declaringBefore(bundle.at, local(style, carrier.type, carrier.variable, creation)),
    ...moved.map((variable) => redeclaring(variable, field(variable))),
    ...[...moved, ...copied].flatMap((variable) =>
      usesIn(variable, restOfBlock(bundle.at)).map((use) => use.replacedBy(field(variable))),
    ),
    carrier.declaration,
  ];
  return { carrier, splices };
}
