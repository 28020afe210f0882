import { isCaptured, type Use, usesOutside } from "../analysis/variables.js";
import type { Dual } from "../contract.js";
import type { Cut } from "../cut.js";
import { freeLocal, groupNames, subjectsFor } from "../naming/nouns.js";
import { pairs } from "../naming/words.js";
import { cutsOf } from "../refactor/cuts.js";
import { extracting, meritInPlace, worth } from "../refactor/extract.js";
import { afterHoisting } from "../refactor/hoist.js";
import { best, type Option } from "../refactor/options.js";
import { bestOverSpots } from "../refactor/ranking.js";
import {
  canRedirect,
  companionsAfter,
  type FieldVariable,
  isPlain,
  keepsTypeAsField,
  recordRequest,
  redirectingAll,
} from "../refactor/records.js";
import { remoteness, type Spot, spotAfter } from "../refactor/spots.js";
import { covers } from "../text/splices.js";
import { restOfBlock } from "../tree/statements.js";
import type { Operator } from "./operator.js";

const NAMES = ["info", "state", "result", "parts"];
const MOST_OUTPUTS = 4;
const LEAST_READER_WORTH = -2.5;

const SCORE = {
  base: 1,
  perMeritOfCut: 0.5,
  /** `merit` counts several results against a cut, and here they are the point. */
  perOutput: 0.9,
  /** Only one field is a result, and the others are copies of inputs. */
  withCopies: -0.5,
  oneField: -2.5,
  afterHoisting: -0.5,
};

/** The cut's outputs as fields, if the rest of their block is all that uses them, and only reads them. */
function outputsAsMembers(spot: Spot, cut: Cut): FieldVariable[] | undefined {
  const rest = { start: cut.end, end: restOfBlock(cut.nodes[0]).end };
  const isLaterRead = ({ code, writes }: Use): boolean => !writes && covers(rest, code);
  const members = cut.outputs.map((variable) => ({ variable, uses: usesOutside(variable, cut) }));
  const fits = ({ variable, uses }: FieldVariable): boolean =>
    isPlain(spot, variable) &&
    keepsTypeAsField(spot, variable) &&
    !cut.inputs.includes(variable) &&
    uses.every((use) => isLaterRead(use) && !isCaptured(variable, use)) &&
    canRedirect(spot, variable, uses);
  return members.length <= MOST_OUTPUTS && members.every(fits) ? members : undefined;
}

/** The second step: some code that reads the object becomes a function too. */
function extractingReader(spot: Spot, local: string): Dual | undefined {
  const readers = cutsOf(spot).filter((cut) => cut.inputs.some(({ name }) => name === local));
  const found = readers.map((cut) => ({
    score: worth(spot, cut),
    make: () => spot.draft.finish(extracting(spot, cut)),
  }));
  return best(found.filter(({ score }) => score >= LEAST_READER_WORTH));
}

function passing(spot: Spot, cut: Cut, members: FieldVariable[]): Dual | undefined {
  const { write } = spot.draft.dialect;
  const names = groupNames(spot, members, NAMES);
  const local = freeLocal(spot, [...NAMES, ...names]);
  const request = recordRequest(spot, members, names, { start: cut.end, end: cut.end }, local);
  const record = request && write.record(request);
  if (!local || !record) return undefined;

  const values = members.map(({ variable }) => variable.name);
  const column = 2 * write.indent.length + "return ".length;
  const extraction = extracting(spot, cut, {
    names: pairs(["prepare", "inspect", "analyze"], subjectsFor(spot, cut.nodes)),
    body: (moved) => `${moved}\n${write.returning(record.create(values, column))}`,
    result: { type: record.type, take: (call) => write.constant(local, call, record.type) },
  });
  const next = spotAfter(spot, [extraction, redirectingAll(spot, members, local, record), record.definition]);
  return next && extractingReader(next, local);
}

function optionFor(spot: Spot, cut: Cut): Option[] {
  const outputs = outputsAsMembers(spot, cut);
  const away = remoteness(spot, cut);
  if (!outputs || away === undefined) return [];
  const last = cut.nodes.at(-1) ?? cut.nodes[0];
  const unchangedInputs = cut.inputs.filter((variable) => !cut.outputs.includes(variable));
  const copies = outputs.length > 1 ? [] : companionsAfter(spot, last, unchangedInputs);

  let score = SCORE.base + SCORE.perMeritOfCut * meritInPlace(spot, cut) + SCORE.perOutput * outputs.length - away / 2;
  if (outputs.length === 1) score += copies.length > 0 ? SCORE.withCopies : SCORE.oneField;
  return [{ score, make: () => passing(spot, cut, [...outputs, ...copies]) }];
}

/** `only` limits the options to cuts that make one variable. */
function ofCuts(spot: Spot, only?: string): Option[] {
  const makesWanted = ({ outputs }: Cut): boolean => !only || outputs.some(({ name }) => name === only);
  const cuts = cutsOf(spot).filter((cut) => cut.form === "assign" && makesWanted(cut));
  return cuts.flatMap((cut) => optionFor(spot, cut));
}

function options(spot: Spot): Option[] {
  return [...ofCuts(spot), ...afterHoisting(spot, () => SCORE.afterHoisting, ofCuts)];
}

/** Has one function return values in an object that a later one reads. */
export const intermediateState: Operator = {
  name: "intermediate-state",
  title: "Intermediate state passing",
  candidates: (draft, job) => bestOverSpots(draft, job, options),
};
