import { variableAt, writesOf } from "../analysis/variables.js";
import type { Dual } from "../contract.js";
import type { Cut } from "../cut.js";
import { freeLocal, groupNames } from "../naming/nouns.js";
import { cutsOf } from "../refactor/cuts.js";
import { extracting, worth } from "../refactor/extract.js";
import { best, type Option } from "../refactor/options.js";
import { bestOverSpots } from "../refactor/ranking.js";
import { canRedirect, type FieldVariable, isPlain, recordRequest, redirectingAll } from "../refactor/records.js";
import { callAt, mentionsOf, remoteness, type Spot, spotAfter } from "../refactor/spots.js";
import { columnOf } from "../text/lines.js";
import { lifted, placed } from "../text/moving.js";
import { covers, spanOver } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { startWithComments } from "../tree/comments.js";
import { argumentsOf } from "../tree/expressions.js";
import { nameOf } from "../tree/functions.js";
import type { Operator } from "./operator.js";

const NAMES = ["params", "context", "request", "inputs"];
const MOST_CALLS = 3;
const MOST_FIELDS = 4;

const SCORE = {
  base: 0.5,
  perField: 1,
  perCall: -0.5,
  /** These three are for when a function has to be cut out first. */
  extracting: -1.5,
  perWorthOfCut: 0.5,
  perInputOfCut: 0.5,
};

/** A parameter that can become a field. */
interface Packable extends FieldVariable {
  parameter: Code;
  /** Its place among a call's arguments. */
  position: number;
}

/** Whether the function's header is ours to change, which it is not if other files call it or a comment lists its parameters. */
function isSelfContained({ draft, fn }: Spot): boolean {
  if (draft.made.has(nameOf(fn))) return true;
  const withComments = draft.text.slice(startWithComments(fn), fn.end);
  return draft.dialect.isPrivate(fn) && !/@param|:param|Args:/.test(withComments);
}

/** All calls of a function, if nothing else refers to it and each call gives every parameter by position. */
function callsOf(fn: Code, count: number): Code[] | undefined {
  const isPositional = (value: Code): boolean => !value.is("Spread", "KeywordArgument") && !value.fills("arguments");
  const isPlainCall = (call: Code | undefined): call is Code => {
    const values = argumentsOf(call);
    return call !== undefined && !covers(fn, call) && values.length === count && values.every(isPositional);
  };
  const calls = mentionsOf(fn).map(callAt);
  return calls.length > 0 && calls.length <= MOST_CALLS && calls.every(isPlainCall) ? calls : undefined;
}

function asPackable(spot: Spot, parameter: Code, position: number): Packable | undefined {
  const { scoping } = spot.draft.dialect;
  const name = parameter.all("Name").find((each) => scoping.roleOf(each)?.declares);
  const variable = variableAt(scoping, name);
  if (!variable || !isPlain(spot, variable) || writesOf(variable).length > 1) return undefined;
  const uses = variable.uses.slice(1);
  const isShown = uses.some(({ code }) => !spot.draft.isHidden(code));
  return isShown && canRedirect(spot, variable, uses) ? { variable, uses, parameter, position } : undefined;
}

/** The group is consecutive, so each call evaluates its arguments in the same order as before. */
function bundling(spot: Spot, group: Packable[], calls: Code[]): Dual | undefined {
  const { draft } = spot;
  const { write } = draft.dialect;
  const first = group[0];
  const last = group.at(-1);
  if (!first || !last) return undefined;
  const names = groupNames(spot, group, NAMES);
  const local = freeLocal(spot, [...NAMES, ...names]);
  const request = recordRequest(spot, group, names, first.parameter, local);
  const record = request && write.record({ ...request, callers: calls });
  if (!local || !record) return undefined;

  const header = {
    ...spanOver(first.parameter, last.parameter),
    text: write.parameter({ name: local, type: record.type }),
  };
  const packings = calls.map((call) => {
    const values = argumentsOf(call).slice(first.position, last.position + 1);
    const span = spanOver(values[0] ?? call, values.at(-1));
    const texts = values.map((value) => lifted(draft.text, value));
    return placed(draft.text, span, record.create(texts, columnOf(draft.text, span.start)));
  });
  const signature = { splices: [header, ...packings], names: [] };
  return draft.finish(signature, redirectingAll(spot, group, local, record), record.definition);
}

function ofOwnParameters(spot: Spot): Option[] {
  const parameters = isSelfContained(spot) ? spot.draft.dialect.plainParameters(spot.fn) : undefined;
  const calls = parameters && callsOf(spot.fn, parameters.length);
  if (!parameters || !calls) return [];

  const packables = parameters.map((parameter, position) => asPackable(spot, parameter, position));
  const found: Option[] = [];
  for (const start of packables.keys()) {
    for (let size = 2; size <= MOST_FIELDS; size++) {
      const group = packables.slice(start, start + size).filter((each) => each !== undefined);
      if (group.length < size) break;
      const score = SCORE.base + SCORE.perField * size + SCORE.perCall * calls.length;
      found.push({ score, make: () => bundling(spot, group, calls) });
    }
  }
  return found;
}

/** Where no function's callers are all known, a function is cut out first. */
function ofNewFunction(spot: Spot, cut: Cut): Option[] {
  const inputs = cut.inputs.filter((variable) => isPlain(spot, variable));
  if (inputs.length < 2 || remoteness(spot, cut) !== 0) return [];
  const make = (): Dual | undefined => {
    const plan = extracting(spot, cut);
    const helper = plan && spotAfter(spot, [plan], plan.names[0]);
    return helper && best(ofOwnParameters(helper));
  };
  const fields = Math.min(inputs.length, MOST_FIELDS);
  return [{ score: SCORE.extracting + SCORE.perWorthOfCut * worth(spot, cut) + SCORE.perInputOfCut * fields, make }];
}

function options(spot: Spot): Option[] {
  return [...ofOwnParameters(spot), ...cutsOf(spot).flatMap((cut) => ofNewFunction(spot, cut))];
}

/** Packs parameters of a private function into an object. */
export const parameterBundling: Operator = {
  name: "parameter-bundling",
  title: "Parameter bundling",
  candidates: (draft, job) => bestOverSpots(draft, job, options),
};
