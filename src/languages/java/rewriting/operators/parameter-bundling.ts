import type { Dual, Operator } from "../../../../rewriting/contract.js";
import { type Carrier, carrierFor, fieldName } from "../refactor/carrier.js";
import { type Code, inserting, METHODS } from "../refactor/code.js";
import { type Cut, cutsOf } from "../refactor/cuts.js";
import { extracting } from "../refactor/extract.js";
import type { Typed } from "../refactor/hoist.js";
import { isWorthwhile, merit } from "../refactor/merit.js";
import { classNames, coupleNames } from "../refactor/naming/classes.js";
import { bestOf, type Option } from "../refactor/ranking.js";
import { isCarrier, work } from "../refactor/scaffolding.js";
import { typeParameters, typeVariable } from "../refactor/signature.js";
import { callsTo, edited, reaches, type Spot } from "../refactor/spots.js";
import { parameter } from "../refactor/style.js";
import { typeOf } from "../refactor/types.js";
import { isMovable, isReassigned, variablesOf } from "../refactor/variables.js";

const ENDINGS = ["request", "input", "arguments", "query"];
const LARGEST = 5;

/** Whether the signature is ours to change: no overload, method reference or Javadoc depends on it. */
function isSelfContained({ method, draft }: Spot): boolean {
  if (!method.is("method_declaration") || !method.has("private") || method.text.includes("...")) return false;
  const mentions = draft.text.split(new RegExp(`\\b${method.name}\\b`)).length - 1;
  const previous = method.parent?.parts.findLast((member) => member.end <= method.start);
  const comment = draft.text.slice(previous?.end ?? method.parent?.start, method.start);
  return mentions > 1 && mentions === callsTo(method).length + 1 && !comment.includes("@param");
}

function creationAt(call: Code, carrier: Carrier, group: Typed[], given: Code[]): string | undefined {
  if (carrier.typeVariables.length === 0) return carrier.creation;
  const known = typeParameters(call.enclosing(...METHODS) ?? call).map(typeVariable);
  const isSame = carrier.typeVariables.every((name) => known.includes(name));
  return isSame && group.every(({ type }, index) => typeOf(given[index]) === type) ? `new ${carrier.type}` : undefined;
}

/** `group` is consecutive, so the arguments are evaluated in the same order. */
function bundle(spot: Spot, group: Typed[], from: number): Dual | undefined {
  const { style } = spot.draft;
  const slots = group.map((each) => ({
    name: each.name,
    type: each.type,
    isGiven: true,
    isFinal: !isReassigned(each),
  }));
  const carrier = carrierFor(spot, { names: classNames(spot, group, ENDINGS), slots });
  const [first, last] = [group[0]?.declaration, group.at(-1)?.declaration];
  if (!carrier || !first || !last) return undefined;
  const splices = [
    { start: first.start, end: last.end, text: parameter(style, carrier.type, carrier.variable) },
    ...group.flatMap(({ name, uses }) =>
      uses.map((use) => use.replacedBy(`${carrier.variable}.${fieldName(style, name)}`)),
    ),
    carrier.declaration,
  ];
  for (const call of callsTo(spot.method)) {
    const given = call.arguments.slice(from, from + group.length);
    const creation = creationAt(call, carrier, group, given);
    if (!creation) return undefined;
    splices.push(inserting(given[0]?.start ?? 0, `${creation}(`), inserting(given.at(-1)?.end ?? 0, ")"));
  }
  return spot.draft.finish(splices);
}

function ofParameters(spot: Spot): Option[] {
  const { method, draft } = spot;
  if (!isSelfContained(spot)) return [];
  const parameters = variablesOf(method).filter(({ declaration }) => declaration.parent === method.field("parameters"));
  return parameters.flatMap((_, from) =>
    parameters.slice(from + 1, from + LARGEST).flatMap((_next, extra): Option[] => {
      const group = parameters
        .slice(from, from + extra + 2)
        .filter((each) => isMovable(each, method))
        .filter(({ uses }) => uses.some((use) => !draft.isHidden(use)));
      if (group.length < extra + 2) return [];
      const rebundled = group.filter(({ type }) => isCarrier(type, method)).length;
      const score =
        2 + group.length / 2 + Math.min(1, coupleNames(group).length) - 5 * rebundled - (work([method]) < 3 ? 4 : 0);
      return [{ score, make: () => bundle(spot, group, from) }];
    }),
  );
}

/** Where no private method takes the values yet, one is made. */
function throughNewMethod(spot: Spot, cut: Cut): Dual | undefined {
  const splices = extracting(spot, [cut]);
  if (!splices) return undefined;
  const caller = edited(spot, splices);
  const method = caller.method.parent?.parts.find((member) => member.start >= caller.method.end);
  const [best] = method ? ofParameters({ ...caller, method }).sort((a, b) => b.score - a.score) : [];
  return best?.make();
}

function options(spot: Spot): Option[] {
  const cuts = cutsOf(spot, (span) => reaches(spot, span)).filter(
    (cut) => cut.inputs.filter(({ type }) => !isCarrier(type, spot.method)).length > 1 && isWorthwhile(spot, cut),
  );
  return [
    ...ofParameters(spot),
    ...cuts.map((cut) => ({ score: merit(spot, cut) - 1.5, make: () => throughNewMethod(spot, cut) })),
  ];
}

/** Packs related arguments of a private method into one object. */
export const parameterBundling: Operator = { name: "parameter-bundling", candidates: (job) => bestOf(job, options) };
