import { isCaptured, type Use, usesIn, variableAt, variablesIn } from "../analysis/variables.js";
import type { Dual } from "../contract.js";
import { freeLocal, groupNames } from "../naming/nouns.js";
import { afterHoisting } from "../refactor/hoist.js";
import type { Option } from "../refactor/options.js";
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
import { type Spot, statementsAround } from "../refactor/spots.js";
import { columnOf } from "../text/lines.js";
import { extentOf, lifted, placed } from "../text/moving.js";
import { covers, deleting } from "../text/splices.js";
import { between, type Code } from "../tree/code.js";
import { endWithComment } from "../tree/comments.js";
import { isLiteral, plainAssignment } from "../tree/expressions.js";
import { CLOSURES } from "../tree/functions.js";
import { effectOf, isListed, loopOf, restOfBlock, statementsAfter, statementsBefore } from "../tree/statements.js";
import type { Operator } from "./operator.js";

const NAMES = ["state", "progress", "context", "scope"];
const MOST_FIELDS = 4;
/** With more uses than this, the longer names make a function hard to read. */
const USUAL_USES = 20;

const SCORE = {
  usedAtAnchor: 1.5,
  usedElsewhere: -1,
  perField: 0.25,
  perChangingField: 0.5,
  perExtraUse: -0.2,
  /** Only one field is a local, and the others are copies. */
  withCopies: -1.5,
  afterHoisting: -0.5,
};

/** A local, with the statement that declares it and gives it its first value. */
interface Local extends FieldVariable {
  statement: Code;
  value: Code;
}

/** Whether a closure could see the wrong object, or none. */
function isUnsafeInClosure(spot: Spot, { variable, uses, statement }: Local): boolean {
  const captures = uses.filter((use) => isCaptured(variable, use));
  // Each round of a loop would get an object of its own.
  if (captures.length > 0 && loopOf(statement)) return true;
  // A function that is a statement of its own may be called before the object is made.
  return captures.some(({ code }) => between(code, spot.fn).some((each) => each.is("Function") && isListed(each)));
}

function asLocal(spot: Spot, statement: Code): Local | undefined {
  const { draft, fn } = spot;
  const { scoping } = draft.dialect;
  const assigned = plainAssignment(effectOf(statement));
  const variable = variableAt(scoping, assigned?.target);
  if (!assigned || !variable || !isPlain(spot, variable) || !covers(fn, variable.scope)) return undefined;

  const isOneBareLine = extentOf(statement)?.end === statement.end && !statement.text.includes("\n");
  const canBeArgument = !assigned.value.is(...CLOSURES, "Assignment", "Yield", "Initializer");
  if (!isOneBareLine || !canBeArgument) return undefined;

  const [declaration, ...uses] = variable.uses;
  const isLaterInBlock = ({ code }: Use): boolean =>
    code.start >= statement.end && covers(restOfBlock(statement), code);
  if (declaration?.code !== assigned.target || !declaration.declares || !uses.every(isLaterInBlock)) return undefined;
  if (uses.every(({ code }) => draft.isHidden(code))) return undefined;
  if (!keepsTypeAsField(spot, variable)) return undefined;

  const local = { variable, uses, statement, value: assigned.value };
  return !isUnsafeInClosure(spot, local) && canRedirect(spot, variable, uses) ? local : undefined;
}

/** The locals whose values can be made together with the first: those that follow it at once, and later constant ones. */
function groupFrom(first: Local, locals: Local[]): [Local, ...Local[]] {
  const group: [Local, ...Local[]] = [first];
  let isUnbroken = true;
  for (const statement of statementsAfter(first.statement)) {
    const next = locals.find((local) => local.statement === statement);
    const isEmptyCollection = next?.value.is("List", "Table") && next.value.parts.length === 0;
    const isTimeless = next !== undefined && (isLiteral(next.value) || isEmptyCollection);
    const needsEarlier = group.some(({ variable }) => usesIn(variable, statement).length > 0);
    const hasNoComment = extentOf(statement)?.start === statement.start;
    const canJoin = hasNoComment && (isTimeless || (isUnbroken && !needsEarlier));
    if (next && canJoin && group.length < MOST_FIELDS) group.push(next);
    else isUnbroken = false;
  }
  return group;
}

function bundling(spot: Spot, locals: [Local, ...Local[]], copies: FieldVariable[]): Dual | undefined {
  const { draft } = spot;
  const [{ statement }, ...others] = locals;
  const members = [...locals, ...copies];
  const names = groupNames(spot, members, NAMES);
  const local = freeLocal(spot, [...NAMES.slice(0, 1), ...names]);
  const request = recordRequest(spot, members, names, statement, local);
  const record = request && draft.dialect.write.record(request);
  if (!local || !record) return undefined;

  const values = [
    ...locals.map(({ value }) => lifted(draft.text, value)),
    ...copies.map(({ variable }) => variable.name),
  ];
  const declaration = record.declare(local, values, columnOf(draft.text, statement.start));
  const removals = others.map((other) => {
    const previous = statementsBefore(other.statement).at(-1) ?? statement;
    return deleting(endWithComment(previous) ?? previous.end, other.statement.end);
  });
  const creation = { splices: [placed(draft.text, statement, declaration), ...removals], names: [] };
  return draft.finish(creation, redirectingAll(spot, members, local, record), record.definition);
}

function optionFor(spot: Spot, first: Local, locals: Local[]): Option[] {
  const group = groupFrom(first, locals);
  const inBlock = variablesIn(spot.draft.dialect.scoping, statementsAfter(first.statement));
  const copies = group.length > 1 ? [] : companionsAfter(spot, first.statement, inBlock);
  const members = [...group, ...copies];
  if (members.length < 2) return [];

  const [nearest = spot.anchor] = statementsAround(spot);
  const isAtAnchor = group.some(({ variable }) => usesIn(variable, nearest).length > 0);
  const changing = members.filter(({ uses }) => uses.some((use) => use.writes));
  const extraUses = Math.max(0, members.flatMap(({ uses }) => uses).length - USUAL_USES);
  let score = isAtAnchor ? SCORE.usedAtAnchor : SCORE.usedElsewhere;
  score += SCORE.perField * members.length + SCORE.perChangingField * changing.length + SCORE.perExtraUse * extraUses;
  if (copies.length > 0) score += SCORE.withCopies;
  return [{ score, make: () => bundling(spot, group, copies) }];
}

/** `only` limits the options to groups that start with one variable. */
function ofLocals(spot: Spot, only?: string): Option[] {
  const upToAnchor = new Set(statementsAround(spot).flatMap((each) => [...statementsBefore(each), each]));
  const locals = [...upToAnchor].flatMap((statement) => asLocal(spot, statement) ?? []);
  const firsts = locals.filter(({ variable }) => !only || variable.name === only);
  return firsts.flatMap((first) => optionFor(spot, first, locals));
}

function options(spot: Spot): Option[] {
  return [...ofLocals(spot), ...afterHoisting(spot, () => SCORE.afterHoisting, ofLocals)];
}

/** Turns related locals into the fields of one object. */
export const localBundling: Operator = {
  name: "local-bundling",
  title: "Local state bundling",
  candidates: (draft, job) => bestOverSpots(draft, job, options),
};
