// How likely it is that a person once wrote the code as a bug has it. A real bug lacks an afterthought: something that
// was added later, often with a comment that says why. It does not lack what the code around it plainly asks for.

import { initialValue, isParameter } from "../analysis/variables.js";
import type { Dialect } from "../dialect.js";
import { lineEnd, lineStart, wordsIn } from "../text/lines.js";
import { extentOf } from "../text/moving.js";
import { covers, type Span, textOf } from "../text/splices.js";
import { type Code, occurrencesOf } from "../tree/code.js";
import { allComments } from "../tree/comments.js";
import {
  armsOf,
  calledName,
  changedBy,
  isConstant,
  isOwner,
  lastName,
  operatorOf,
  plainAssignment,
} from "../tree/expressions.js";
import { functionOf } from "../tree/functions.js";
import { elseOf, statementOf, statementsAfter, thenOf } from "../tree/statements.js";
import { buggyOf, type Change, isChanged, isDrop, keptWordsOf, spanOf } from "./mutation.js";
import { usesLeft, variablesOf } from "./omissions/locals.js";
import { breaksOrdinaryUse } from "./ordinary-use.js";

const FACTORS = { comment: 3, reason: 8, sharedComment: 0.2, copyInFile: 0.4, lookalike: 0.1 };
/** How many lines around a change a reader takes in with it. */
const NEAR_LINES = 6;
/** A shorter text is found by chance. */
const SHORTEST_COPY = 6;
/** Words with which a comment explains why a case needs care. */
const REASON =
  /\b(avoid|prevent|otherwise|because|since|edge|special|workaround|bug|issue|might|may|can|could|even|instead|only|unless|already|don't|doesn't|not|e\.g)\b|#\d|https?:/i;
const EMPTY_COLLECTION = /^(\[\]|\{\}|(set|list|dict)\(\))$/;
/** These say nothing about which code a comment describes. */
const COMMON_WORDS = /^(.{1,2}|and|not|the|for|else|self|this|return|with|try|from|len)$/;

/** The code that a change replaces, with its comments. */
const extentOfChange = (change: Change): Span =>
  (change.kind === "statements" && extentOf(change.nodes[0], change.nodes.at(-1))) || spanOf(change);

function linesAround(source: string, { start, end }: Span, count: number): Span {
  const span = { start: lineStart(source, start), end: lineEnd(source, end) };
  for (let line = 0; line < count; line++) {
    span.start = lineStart(source, Math.max(0, span.start - 1));
    span.end = lineEnd(source, span.end);
  }
  return span;
}

const squeezed = (text: string): string => text.replace(/\s+/g, "");

/** The first line of what the clean code has and the buggy code lacks. */
function lostText(change: Change): string {
  const pieces = (text: string): string[] => text.match(/\w+|\n|\S/g) ?? [];
  const clean = pieces(textOf(change.nodes[0].source, spanOf(change)));
  const buggy = pieces(buggyOf(change));
  const dropWhileSame = (take: (list: string[]) => void, index: number): void => {
    while (buggy.length > 0 && clean.at(index) === buggy.at(index)) [clean, buggy].forEach(take);
  };
  dropWhileSame((list) => list.shift(), 0);
  dropWhileSame((list) => list.pop(), -1);
  return clean.join("").trim().split("\n")[0] ?? "";
}

/** Whether the code in `span` still does what the change takes away. */
function hasCopy(change: Change, all: Change[], span: Span): boolean {
  const lost = lostText(change);
  const edits = all.map((each) => ({ ...spanOf(each), text: buggyOf(each) }));
  return lost.length >= SHORTEST_COPY && squeezed(textOf(change.nodes[0].source, span, edits)).includes(lost);
}

/** Whether a comment or an error's message nearby still speaks of what is gone. */
function isStillMentioned(change: Change, all: Change[]): boolean {
  const [code] = change.nodes;
  const { source } = code;
  const statement = statementOf(code) ?? code;
  const near = linesAround(source, extentOfChange(change), 2);
  const comments = allComments(code).filter((each) => covers(near, each));
  const left = comments.filter((comment) => !all.some((each) => covers(extentOfChange(each), comment)));
  const messages = code.fills("condition") || code.parent?.fills("condition") ? statement.all("String") : [];
  const said = [...left, ...messages.filter((message) => !isChanged(message, all))].map((each) => textOf(source, each));
  const saidWords = wordsIn(said.join(" ").toLowerCase());
  const kept = wordsIn(buggyOf(change).toLowerCase());
  const lost = [...wordsIn(textOf(source, spanOf(change)).toLowerCase())].filter((word) => !kept.has(word));
  if (code.is("If") && saidWords.has("otherwise")) return true;
  return lost.some((word) => saidWords.has(word) && !COMMON_WORDS.test(word));
}

/** Whether both ways of a choice would do the same. */
function evensBranches(change: Change): boolean {
  const edit = { ...spanOf(change), text: buggyOf(change) };
  const after = (nodes: Code[]): string => squeezed(nodes.map((node) => node.edited(edit)).join(""));
  const choice = change.nodes[0].enclosing("If", "Ternary");
  if (!choice) return false;
  if (choice.is("Ternary")) return after(armsOf(choice).slice(0, 1)) === after(armsOf(choice).slice(1));
  const other = elseOf(choice).length > 0 ? elseOf(choice) : statementsAfter(choice);
  return after(thenOf(choice)) === after(other);
}

/** Whether a flag would never be set, or a collection never be filled. */
function freezesVariable(dialect: Dialect, all: Change[]): boolean {
  const written = [
    ...all
      .map(buggyOf)
      .join("\n")
      .matchAll(/(\w+)([.[]|\+\+|--| \S?=[^=])/g),
  ];
  const kept = new Set(written.map(([, name]) => name));
  const changesIt = ({ code, writes }: { code: Code; writes: boolean }): boolean => writes || isOwner(code);
  return variablesOf(dialect, all).some((variable) => {
    const first = initialValue(variable);
    if (!first || isParameter(variable) || kept.has(variable.name) || isChanged(first, all)) return false;
    const isChangedNoMore =
      variable.uses.filter(changesIt).length > 1 && usesLeft(variable, all).filter(changesIt).length === 1;
    return isChangedNoMore && (isConstant(first) || EMPTY_COLLECTION.test(first.text));
  });
}

/** Whether a private method or field would be left with nothing that uses it. */
function orphansMember(change: Change, all: Change[]): boolean {
  const kept = keptWordsOf(all);
  const names = change.nodes.flatMap((node) => node.all("Member")).map(lastName);
  return names.some((name) => {
    if (!/^[_#](?!_.*__$)/.test(name) || kept.has(name)) return false;
    const left = occurrencesOf(change.nodes[0].root, name).filter((mention) => !isChanged(mention, all));
    const defines = (mention: Code): boolean =>
      mention.fills("name") || changedBy(mention.parent?.parent) === mention.parent;
    return left.length > 0 && left.every(defines);
  });
}

/** Equal for code that differs only in its literals and the names of its values. */
function shapeOf(code: Code): string {
  if (code.is("Name", "Member", "Literal", "String")) return "";
  return `${code.type} ${calledName(code)} ${operatorOf(code)} (${code.parts.map(shapeOf).join()})`;
}

/** Whether the next lines treat another value in the way that this one no longer is. */
function hasLookalike(change: Change, all: Change[]): boolean {
  const [code] = change.nodes;
  if (!code.is("Call", "Binary", "Ternary", "If")) return false;
  const near = linesAround(code.source, code, 3);
  const shape = shapeOf(code);
  const others = (functionOf(code) ?? code).all().filter(({ type, start, end }) => {
    return type === code.type && end > near.start && start < near.end;
  });
  return others.some((other) => !covers(other, code) && !isChanged(other, all) && shapeOf(other) === shape);
}

/** Nobody gives a variable a second name for no reason. */
function leavesAlias(change: Change): boolean {
  const isName = change.kind === "expression" && /^\w+$/.test(change.buggy);
  return isName && (plainAssignment(change.nodes[0].parent)?.target.is("Name") ?? false);
}

function commentFactor(change: Change): number {
  const [code] = change.nodes;
  const extent = extentOfChange(change);
  const comments = allComments(code).filter((comment) => covers(extent, comment));
  const lost = comments
    .map((comment) => textOf(code.source, comment))
    .filter((text) => !buggyOf(change).includes(text));
  const said = lost.filter((text) => !/type:|noqa|pragma|eslint|istanbul/.test(text)).join(" ");
  if (said === "") return 1;
  // A comment above the first of several lines is about them all.
  const [next] = statementsAfter(code);
  const headsOthers = isDrop(change) && !code.is("If") && next?.line === code.lastLine + 1;
  if (headsOthers) return FACTORS.sharedComment;
  return REASON.test(said) ? FACTORS.reason : FACTORS.comment;
}

/** 1 for an ordinary bug, and 0 for one that gives itself away. `all` has its `own` changes, and what goes with those. */
export function likelihoodOf(dialect: Dialect, own: Change[], all: Change[] = own): number {
  const { root } = dialect;
  const showsItself = (change: Change): boolean =>
    hasCopy(change, all, linesAround(root.source, spanOf(change), NEAR_LINES)) ||
    isStillMentioned(change, all) ||
    evensBranches(change) ||
    orphansMember(change, all) ||
    leavesAlias(change) ||
    breaksOrdinaryUse(dialect, change, all);
  const [first] = own;
  if (!first || own.some(showsItself) || freezesVariable(dialect, all)) return 0;
  let likelihood = commentFactor(first);
  if (hasCopy(first, all, root)) likelihood *= FACTORS.copyInFile;
  if (own.some((change) => hasLookalike(change, all))) likelihood *= FACTORS.lookalike;
  return likelihood;
}
