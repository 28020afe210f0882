import { groupBy } from "../../support/collections.js";
import { isCaptured, isChangedByClosure, usesIn, type Variable } from "../analysis/variables.js";
import type { Dual } from "../contract.js";
import type { Cut } from "../cut.js";
import type { Dialect } from "../dialect.js";
import { freeLocal, nounOf, topicsOf } from "../naming/nouns.js";
import { isPredicate } from "../naming/predicates.js";
import { camel, pairs } from "../naming/words.js";
import { cutsOf, valueCut } from "../refactor/cuts.js";
import type { Draft } from "../refactor/draft.js";
import { extracting, helperPlaceOf } from "../refactor/extract.js";
import { revealsBug, work } from "../refactor/merit.js";
import type { Option } from "../refactor/options.js";
import { bestOverSpots } from "../refactor/ranking.js";
import { remoteness, type Spot } from "../refactor/spots.js";
import { extentOf, insertingBefore, placed } from "../text/moving.js";
import { covers, spanOver } from "../text/splices.js";
import { between, type Code } from "../tree/code.js";
import {
  assignment,
  calledName,
  changedBy,
  hasSideEffect,
  isLiteral,
  measured,
  withParentheses,
} from "../tree/expressions.js";
import { bodyOf, CLOSURES, functionOf, parametersOf } from "../tree/functions.js";
import { statementsOf } from "../tree/statements.js";
import { BUG } from "../twins/marker-name.js";
import { asMarker } from "../twins/markers.js";
import type { Operator } from "./operator.js";

const SCORE = {
  readRepeatedly: 3,
  /** A cache that is asked once is only worth having for a value that takes some work. */
  readOnce: -2,
  perWork: 0.5,
  mostWork: 4,
};

/** The occurrences of one expression that will all ask the cache. */
type Reads = [Code, ...Code[]];

/** Whether this node, by itself, could change the size of a collection. */
function mayResize({ library }: Dialect, code: Code): boolean {
  if (code.is("Call", "New")) return !asMarker(code) && !library.isHarmless(code) && !code.parent?.is("Throw");
  // Going through anything but a range may run the project's code.
  if (code.is("ForEach")) return calledName(code.field("right")) !== "range";
  const target = changedBy(code);
  if (!target) return code.is("Await", "Yield", "Delete", "With", "Spread", ...CLOSURES);
  const assigned = assignment(code);
  const mayExtendInPlace = assigned !== undefined && assigned.operator !== "=" && !isLiteral(assigned.value);
  return !target.is("Name") || (mayExtendInPlace && library.operatorsWorkInPlace === true);
}

/** The statements of the innermost block that holds all the reads, from the first read's to the last's. */
function statementsOver([first, ...others]: Reads): Code[] {
  const last = others.at(-1) ?? first;
  const block = first.ancestors.find((each) => each.is("Block") && covers(each, last));
  return statementsOf(block).filter(({ start, end }) => end > first.start && start < last.end);
}

/** Whether each read gives the same value while the statements run. `cuts` has a cut for each read. */
function keepsValue({ dialect }: Draft, cuts: [Cut, ...Cut[]], statements: [Code, ...Code[]]): boolean {
  const [{ inputs, nodes }] = cuts;
  const span = spanOver(statements[0], statements.at(-1));
  const isSteady = (variable: Variable): boolean => {
    if (covers(span, variable.scope) || isChangedByClosure(variable)) return false;
    const isInEveryRead = cuts.every((cut) => cut.inputs.includes(variable));
    return isInEveryRead && !usesIn(variable, span).some((use) => use.writes || isCaptured(variable, use));
  };
  if (inputs.length === 0 || !inputs.every(isSteady)) return false;
  if (dialect.library.isImmutable(nodes[0])) return true;
  const allNodes = statements.flatMap((statement) => statement.all());
  return measured(nodes[0])?.is("Name") === true && !allNodes.some((code) => mayResize(dialect, code));
}

function caching(spot: Spot, cut: Cut, reads: Reads, statement: Code): Dual | undefined {
  const { draft, fn } = spot;
  const { write, types } = draft.dialect;
  const noun = nounOf(cut.nodes[0]) || "value";
  const local = freeLocal(spot, ["cache", "memo", camel(noun, "cache")]);
  if (!local) return undefined;
  const className = draft.freeName(pairs([noun, ...topicsOf(spot)], ["cache", "memo"]), write.className, [local]);
  // A value that comes from one of unknown type would not tell a type checker that the cache is filled.
  const hasType = (variable: Variable): boolean =>
    types.ofVariable(variable, cut) !== undefined && !usesIn(variable, cut).some(({ code }) => types.isDynamic(code));
  const isTyped = cut.inputs.every(hasType);
  const field = { name: write.localName(noun), type: isTyped ? types.ofResult(cut) : undefined };
  const cache = className ? write.cache({ fn, className, fields: [field] }) : undefined;
  if (!cache) return undefined;

  const getter = extracting(spot, cut, {
    names: pairs(["get", "cached", "lookup"], [noun]),
    extra: { name: local, type: cache.type },
    body: (moved) => cache.lookup(local, moved),
  });
  if (!getter) return undefined;
  const calls = reads.map((read) => placed(draft.text, withParentheses(read), getter.calling));
  const splices = [insertingBefore(statement, cache.declare(local)), ...calls, getter.definition];
  return draft.finish({ splices, names: [local, ...getter.names] }, cache.definition);
}

function optionFor(spot: Spot, reads: Reads): Option[] {
  const { draft } = spot;
  const [first] = reads;
  const [statement, ...laterStatements] = statementsOver(reads);
  if (!statement || !extentOf(statement) || draft.isOneSided(statement) || first.text.includes("\n")) return [];
  const [cut, ...laterCuts] = reads.flatMap((read) => valueCut(spot, read) ?? []);
  if (!cut || laterCuts.length < reads.length - 1 || cut.awaits || revealsBug(spot, cut)) return [];

  const away = remoteness(spot, reads.length > 1 ? spanOver(statement, laterStatements.at(-1)) : cut);
  const place = helperPlaceOf(spot, cut);
  if (away === undefined || !place || !laterCuts.every((other) => helperPlaceOf(spot, other))) return [];

  const around = [statement, ...between(first, statement)];
  const isRepeated = reads.length > 1 || around.some((each) => each.is("Loop", "Comprehension", ...CLOSURES));
  if (isRepeated && !keepsValue(draft, [cut, ...laterCuts], [statement, ...laterStatements])) return [];
  const onceScore = SCORE.readOnce + SCORE.perWork * Math.min(work(draft, [first]), SCORE.mostWork);
  const score = (isRepeated ? SCORE.readRepeatedly : onceScore) - away / 2 - place.cost;
  return [{ score, make: () => caching(spot, cut, reads, statement) }];
}

/** The sizes and other values in the function that may be the same at each read. */
function repeatableReads({ draft, fn }: Spot): Code[] {
  return bodyOf(fn)
    .flatMap((statement) => statement.all())
    .filter((code) => measured(code) || draft.dialect.library.isImmutable(code))
    .filter((code) => functionOf(code) === fn && !draft.isOneSided(code) && changedBy(code.parent) !== code);
}

/** The other values near the anchor that take some work, and that have a name. */
function derivedValues(spot: Spot): Code[] {
  const values = cutsOf(spot).flatMap(({ form, nodes }) => (form === "value" ? nodes : []));
  return values
    .filter((code) => !isPredicate(code) && !code.parent?.is("Return") && nounOf(code) !== "")
    .filter((code) => work(spot.draft, [code]) >= 1 && (code.text.includes(BUG) || !hasSideEffect(code)));
}

function options(spot: Spot): Option[] {
  const isGetterAlready = /cache|memo/i.test(parametersOf(spot.fn).at(-1)?.text ?? "");
  if (isGetterAlready) return [];
  const repeatable = repeatableReads(spot);
  const single = derivedValues(spot).filter((code) => !repeatable.includes(code));
  const groups: Reads[] = [...groupBy(repeatable, ({ text }) => text).values(), ...single.map((code): Reads => [code])];
  return groups.flatMap((reads) => optionFor(spot, reads));
}

/** Sends the reads of a derived value through a function that computes it once. */
export const cachedAccess: Operator = {
  name: "cached-access",
  title: "Cached value access",
  candidates: (draft, job) => bestOverSpots(draft, job, options),
};
