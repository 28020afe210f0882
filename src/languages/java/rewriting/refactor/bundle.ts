import type { Splice } from "../syntax.js";
import { type Carrier, carrierFor, fieldName, type Slot } from "./carrier.js";
import { type Code, covers, type Span } from "./code.js";
import { usesIn } from "./cuts.js";
import { hasValueAt } from "./flow.js";
import { declaringBefore, type Typed } from "./hoist.js";
import { classNames } from "./naming/classes.js";
import { isScaffold } from "./scaffolding.js";
import type { Spot } from "./spots.js";
import { local } from "./style.js";
import { isMovable, isReassigned, isWrite, variablesOf } from "./variables.js";

export interface Bundle {
  /** The object is made just before this statement. */
  at: Code;
  /** Locals declared at or after `at`, which become fields. */
  moved: Typed[];
  /** Variables that the constructor copies. If one changes later, its scope must end with the block. */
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

/** What may share an object with a lone local: plain variables that are still read after its declaration. */
export function companionsOf(spot: Spot, { declaration }: Typed): Typed[] {
  const isReadLater = ({ uses }: Typed): boolean =>
    uses.some(
      (use) => use.start >= declaration.end && covers(restOfBlock(declaration), use) && !spot.draft.isHidden(use),
    );
  return copiableAt(spot, declaration)
    .filter((variable) => !isScaffold(variable) && isReadLater(variable))
    .slice(0, 2);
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
  const rest = restOfBlock(bundle.at);
  const slot = (variable: Typed): Slot => {
    const isGiven = copied.includes(variable);
    return {
      name: variable.name,
      type: variable.type,
      isGiven,
      isFinal: isGiven && !usesIn(variable, rest).some(isWrite),
    };
  };
  const carrier = carrierFor(spot, {
    names: classNames(spot, [...moved, ...copied], bundle.endings),
    slots: [...copied, ...moved].map(slot),
  });
  if (!carrier) return undefined;
  const field = ({ name }: Typed): string => `${carrier.variable}.${fieldName(style, name)}`;
  const creation = `${carrier.creation}(${copied.map(({ name }) => name).join(", ")})`;
  const splices = [
    declaringBefore(bundle.at, local(style, carrier.type, carrier.variable, creation)),
    ...moved.map((variable) => redeclaring(variable, field(variable))),
    ...[...moved, ...copied].flatMap((variable) =>
      usesIn(variable, rest)
        .filter((use) => !(copied.includes(variable) && covers(moved[0]?.declaration ?? { start: 0, end: 0 }, use)))
        .map((use) => use.replacedBy(field(variable))),
    ),
    carrier.declaration,
  ];
  return { carrier, splices };
}
