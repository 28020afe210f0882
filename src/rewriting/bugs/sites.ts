import { distinctBy } from "../../support/collections.js";
import { declaredAt, usesIn, usesOutside, type Variable, variableAt, variablesIn } from "../analysis/variables.js";
import type { Site } from "../contract.js";
import type { Dialect } from "../dialect.js";
import {
  columnOf,
  isBlank,
  lineEnd,
  lineNumber,
  lineStart,
  marginAt,
  startsLine,
  withLineEnds,
} from "../text/lines.js";
import { extentOf, lifted, placed } from "../text/moving.js";
import { covers, inserting, type Span, type Splice, spliced, textOf } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { codeEnd } from "../tree/comments.js";
import { isReadable } from "../tree/damage.js";
import { hasLongString } from "../tree/expressions.js";
import { decorated, functionOf, isFunction } from "../tree/functions.js";
import { statementsOf } from "../tree/statements.js";
import { BUG } from "../twins/marker-name.js";
import { methodMarkerText, type WrongHeader } from "../twins/markers.js";
import type { BugType } from "./bug-type.js";
import { likelihoodOf } from "./likelihood.js";
import { type Change, keptWordsOf, type Mutation, spanOf } from "./mutation.js";
import { refolded } from "./omissions/folding.js";
import { tidied } from "./omissions/tidying.js";

// Turns mutations into sites. It marks each change in the file, and leaves out those that would give themselves away.

/** A line that a bug makes longer than this, and than it was, would stand out. */
const WIDEST_LINE = 120;

function fitsWidth(code: Code, buggy: string): boolean {
  const { source } = code;
  const lines = { start: lineStart(source, code.start), end: lineEnd(source, code.end) };
  const widest = (text: string): number => Math.max(...text.split("\n").map((line) => line.length));
  const after = textOf(source, lines, [code.replacedBy(buggy)]);
  return widest(after) <= Math.max(WIDEST_LINE, widest(textOf(source, lines)));
}

function markExpression(code: Code, buggy: string): Splice | undefined {
  const cannotBeCall = code.enclosing("Interpolation", "Decorator", "Type", "Preamble") !== undefined;
  if (cannotBeCall || buggy === code.text || !fitsWidth(code, buggy)) return undefined;
  return code.replacedBy(`${BUG}(${buggy}, ${code.text})`);
}

/** Whether the fixed twin could get these lines back exactly, after they have been indented into a marker. */
function survivesIndenting(source: string, extent: Span): boolean {
  const margin = marginAt(source, extent.start);
  const laterLines = textOf(source, extent).split(/\r?\n/).slice(1);
  const isRegular = (line: string): boolean => line === "" || (line.startsWith(margin) && !isBlank(line));
  // A line that follows with a deeper margin would be taken for a part of the marker.
  const followedByDeeperLine = new RegExp(`^[ \\t\\r\\n]*\\n${margin}[ \\t]`);
  const rest = source.slice(extent.end, extent.end + 200);
  return laterLines.every(isRegular) && /^\r?\n/.test(rest) && !followedByDeeperLine.test(rest);
}

function markStatements({ write, scoping }: Dialect, nodes: [Code, ...Code[]], buggy: string): Splice | undefined {
  const [first] = nodes;
  const { source } = first;
  const extent = extentOf(first, nodes.at(-1));
  if (!extent || nodes.some(hasLongString) || !survivesIndenting(source, extent)) return undefined;

  const others = statementsOf(first.parent).filter((statement) => !nodes.includes(statement));
  const emptiesBlock = buggy === "" && others.every((statement) => statement.is("Break"));
  const isDeclaredHere = (variable: Variable): boolean =>
    covers(extent, declaredAt(variable)) || usesIn(variable, extent).some((use) => use.redeclares);
  const isNeededLater = (variable: Variable): boolean =>
    isDeclaredHere(variable) && usesOutside(variable, extent).length > 0;
  const hidesDeclaration = scoping.hasDeclarations && variablesIn(scoping, nodes).some(isNeededLater);
  if (emptiesBlock || hidesDeclaration) return undefined;
  return placed(source, extent, write.ifElse(BUG, buggy, lifted(source, extent)));
}

function markMethod(method: Code, wrong: WrongHeader | undefined): Splice | undefined {
  const { source, start } = decorated(method);
  if (!startsLine(source, start)) return undefined;
  return inserting(start, `${methodMarkerText(wrong)}\n${marginAt(source, start)}`);
}

function mark(dialect: Dialect, change: Change): Splice | undefined {
  switch (change.kind) {
    case "expression":
      return markExpression(change.nodes[0], change.buggy);
    case "statements":
      return markStatements(dialect, change.nodes, change.buggy);
    case "method":
      return markMethod(change.nodes[0], change.wrong);
  }
}

/** Whether a change takes away the last use of a variable, a field or an import, which would point at the bug. */
function leavesUnused(dialect: Dialect, change: Change, keptWords: Set<string>, all: Change[]): boolean {
  if (change.kind === "method" && change.wrong) return false;
  const { scoping } = dialect;
  const removed = spanOf(change);
  const lostNames = change.nodes.flatMap((node) => node.all("Name")).filter((name) => !keptWords.has(name.text));
  return lostNames.some((name) => {
    const variable = variableAt(scoping, name);
    if (!variable) return dialect.isLastUse(name, removed);
    if (!scoping.roleOf(name)?.reads || covers(removed, declaredAt(variable))) return false;
    // Another change may take away the variable itself.
    if (all.some(({ nodes }) => nodes[0] === declaredAt(variable))) return false;
    return !usesOutside(variable, removed).some((use) => use.reads && !use.writes);
  });
}

/** The edits that make a dual of the clean file. Undefined if the changes cannot be marked, or leave a trace. */
function marking(dialect: Dialect, { isOmission }: BugType, changes: Change[]): Splice[] | undefined {
  const splices = changes.map((change) => mark(dialect, change));
  if (!splices.every((splice) => splice !== undefined)) return undefined;
  // An omission has already taken along all that it leaves unused.
  if (isOmission) return splices;
  const keptWords = keptWordsOf(changes);
  return changes.some((change) => leavesUnused(dialect, change, keptWords, changes)) ? undefined : splices;
}

function weightOf(dialect: Dialect, { likelyForms }: BugType, { form, variants, weight }: Mutation): number {
  if (likelyForms && !likelyForms.includes(form)) return 0;
  if (weight !== undefined) return weight;
  const [changes = []] = variants;
  const leavesWrappedCode = changes.some((change) => refolded(change) !== change);
  return leavesWrappedCode ? 0 : likelihoodOf(dialect, changes);
}

function siteOf(
  dialect: Dialect,
  bugType: BugType,
  mutation: Mutation,
  hashes: (Code | undefined)[],
): Site | undefined {
  const { form, at, variants, lostNames = [] } = mutation;
  const { source } = at;
  const fn = isFunction(at) ? at : functionOf(at);
  if (!fn || !isReadable(fn)) return undefined;
  // A parameter's default runs when the function is defined, so some part of the bug must be in the body.
  const isInBody = (change: Change): boolean =>
    change.kind === "method" || covers(fn.field("body") ?? fn, change.nodes[0]);
  const usable = variants.filter((changes) => changes.some(isInBody));
  const [first, ...others] = usable
    .map((changes) => marking(dialect, bugType, changes))
    .filter((edits) => edits !== undefined);
  if (!first) return undefined;

  const position = `${lineNumber(source, at.start)}:${columnOf(source, at.start) + 1}`;
  return {
    function: { first: lineNumber(source, decorated(fn).start), last: lineNumber(source, codeEnd(fn)) },
    key: `${form}@${position}+${at.text.replaceAll("\r", "").length}`,
    likelihood: weightOf(dialect, bugType, mutation),
    isInEquality: dialect.valueClasses?.isEquals(fn) || hashes.includes(fn),
    lostNames,
    inject: (random) => spliced(source, withLineEnds(source, random.pick([first, ...others]))),
  };
}

export function sitesOf(dialect: Dialect, bugType: BugType, found: Mutation[]): Site[] {
  const mutations = bugType.isOmission ? tidied(dialect, found) : found;
  const hashes = dialect.valueClasses?.all().map(({ hash }) => hash) ?? [];
  const sites = mutations.flatMap((each) => siteOf(dialect, bugType, each, hashes) ?? []);
  return distinctBy(sites, (site) => site.key);
}
