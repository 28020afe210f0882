// Checks an agent's edit without running it. Every version of a file here is a byte view. A check throws `WitnessDrop`.
import { diffArrays } from "diff";
import type { SourceFunction } from "../../../../execution/project.js";
import type { Twins } from "../../../../rewriting/contract.js";
import { lineMap } from "../../../../support/patch.js";
import { bytesOf } from "../../../../support/text.js";
import { isImport, linesOf, type Token } from "../../../tokens.js";
import { WitnessDrop } from "../drop.js";
import { isBlank, type SourceFile, textOf } from "../source.js";
import type { BugGuidance } from "./specs.js";
import { codeIn, essenceIn, mentionsAny, tokensIn } from "./view-tokens.js";

const MAX_CHANGED_LINES = 400;
/** With operators, the twins may differ in this many times the tokens that they did, and a few more. */
const MAX_DIFFERENCE_GROWTH = 3;
const EXTRA_DIFFERING_TOKENS = 4;

/** A word in a name or a string that would point at the bug. */
const HINT =
  /^(bug(s|gy|ged)?|inject(ed|ion)?|intention(al|ally)|deliberate(ly)?|mutant|fault(y)?|flaw(ed)?|defect(ive)?|wrong(ly)?|broken|incorrect(ly)?|typo|sabotage[d]?|oops|fixme|todo|hack|witness|invert(ed)?|flipped|misrout(e|ed|ing)|fixed|correct|rare|trigger)$/;
/** These words say what code does, where any other word only names something. */
const KEYWORD =
  /^(and|or|not|is|in|if|else|true|false|True|False|null|None|undefined|await|return|break|continue|throw|raise)$/;
const PUNCTUATION = /^[()[\]{},.;:]$/;
const BINARY_OPERATOR = /^([-+*/%<>]|[<>]=|[=!]==?|&&|\|\||\?\?|and|or)$/;
/** A blank line, an annotation or a comment. */
const PREAMBLE_LINE = /^\s*($|@|\/[/*]|\*|#\s)/;
/** One word of a name such as `parseHTTPHeader`. */
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;

const isName = ({ kind, text }: Token): boolean => kind === "word" && !KEYWORD.test(text);

/** The lines that an edit removes and adds. It refuses a large edit, which also keeps later comparisons quick. */
function changedLines(before: string, after: string): { removed: string; added: string } {
  const parts = diffArrays(linesOf(before), linesOf(after), { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) throw new WitnessDrop("too-large", `More than ${MAX_CHANGED_LINES} lines were changed.`);
  const side = (name: "removed" | "added"): string => parts.flatMap((part) => (part[name] ? part.value : [])).join("");
  return { removed: side("removed"), added: side("added") };
}

function checkEditSize(before: string, after: string): void {
  changedLines(before, after);
}

/** A bug must change code, in a way that fits its type. */
export function checkBug({ view: clean, path }: SourceFile, buggy: string, { touches }: BugGuidance): void {
  if (buggy === clean) throw new WitnessDrop("no-change");
  if (essenceIn(buggy, path) === essenceIn(clean, path)) throw new WitnessDrop("formatting-only");
  const { removed, added } = changedLines(clean, buggy);
  if (touches.length > 0 && !mentionsAny([removed, added], touches, path))
    throw new WitnessDrop("wrong-type", `A changed line must hold one of: ${touches.join(" ")}`);
}

const withoutImports = (lines: string[]): string => lines.filter((line) => !isImport(textOf(line))).join("");

/** The innermost of `offered` that holds the whole edit, apart from imports. */
export function editedFunction<F extends SourceFunction>(clean: string, buggy: string, offered: F[]): F {
  const lines = linesOf(clean);
  const edited = withoutImports(linesOf(buggy));
  const holdsEdit = ({ line, lastLine }: F): boolean => {
    // A function that is removed takes its annotations, its comment and the blank lines around it along.
    let start = line - 1;
    while (start > 0 && PREAMBLE_LINE.test(textOf(lines[start - 1] ?? ""))) start--;
    let end = lastLine;
    while (end < lines.length && isBlank(lines[end] ?? "")) end++;
    const head = withoutImports(lines.slice(0, start));
    const tail = withoutImports(lines.slice(end));
    return edited.length >= head.length + tail.length && edited.startsWith(head) && edited.endsWith(tail);
  };
  const lengthOf = ({ line, lastLine }: F): number => lastLine - line;
  const innermost = offered.toSorted((a, b) => lengthOf(a) - lengthOf(b)).find(holdsEdit);
  if (innermost) return innermost;
  throw new WitnessDrop("wrong-place", "Apart from imports, all changes must be in one of the listed functions.");
}

const commentsAmong = (tokens: Token[]): string[] =>
  tokens.filter(({ kind }) => kind === "comment").map(({ text }) => text);

function wordsInCode(tokens: Token[]): string[] {
  const code = tokens.filter(({ kind }) => kind !== "comment");
  return code.flatMap(({ text }) => text.match(WORD) ?? []).map((word) => word.toLowerCase());
}

/** Nothing may point at the bug. No list of words covers all that a comment could say, so none may be added. */
export function checkNoHints({ view: clean, path }: SourceFile, buggy: string): void {
  const before = tokensIn(clean, path);
  const after = tokensIn(buggy, path);
  const oldComments = new Set(commentsAmong(before));
  const newComment = commentsAmong(after).find((comment) => !oldComments.has(comment));
  if (newComment) throw new WitnessDrop("gives-away", `This comment is new: ${textOf(newComment)}`);
  const oldWords = new Set(wordsInCode(before));
  const hint = wordsInCode(after).find((word) => HINT.test(word) && !oldWords.has(word));
  if (hint) throw new WitnessDrop("gives-away", `A new name or string has the word "${hint}".`);
}

/** The same for two views that differ in layout, comments and names alone. */
function shapeOf(view: string, path: string): string {
  const texts = codeIn(view, path).map((token) => (isName(token) ? "_" : token.text));
  return texts.join(" ");
}

/** An operator must do more than rename, and do it in an `entered` function or in code that was added to the file. */
export function checkRefactoring(source: SourceFile, before: string, after: string, entered: SourceFunction[]): void {
  if (before === after) throw new WitnessDrop("no-change");
  if (shapeOf(before, source.path) === shapeOf(after, source.path)) throw new WitnessDrop("formatting-only");
  checkEditSize(before, after);

  // Below, `at` is the number of a line of `before`.
  const fromClean = lineMap(bytesOf(source.view), bytesOf(before));
  const cleanLines = new Map([...fromClean].map(([cleanLine, at]) => [at, cleanLine]));
  const isRelevant = (at: number): boolean => {
    const cleanLine = cleanLines.get(at);
    if (cleanLine === undefined) return true;
    return entered.some(({ line, lastLine }) => line <= cleanLine && cleanLine <= lastLine);
  };
  const newLines = lineMap(bytesOf(before), bytesOf(after));
  const lines = linesOf(before);
  const isTouched = (line: string, at: number): boolean => {
    if (isBlank(line) || !isRelevant(at)) return false;
    const movedTo = newLines.get(at);
    if (movedTo === undefined) return true;
    const isPartedFromNext = at < lines.length && newLines.get(at + 1) !== movedTo + 1;
    return isPartedFromNext && isRelevant(at + 1);
  };
  if (!lines.some((line, index) => isTouched(line, index + 1)))
    throw new WitnessDrop("wrong-place", "Nothing changed in the code that the exposing test runs.");
}

/** Tests do not cover all behaviour. The built-in operators only move code, so every literal and operator must stay. */
export function checkNothingLost(path: string, before: string, after: string): void {
  const { removed, added } = changedLines(before, after);
  const kept = new Set(codeIn(added, path).map(({ text }) => text));
  const mustStay = codeIn(removed, path).filter(({ kind, text }) => kind === "literal" || BINARY_OPERATOR.test(text));
  const lost = mustStay.find(({ text }) => !kept.has(text));
  if (!lost) return;
  const detail = `The lines that you changed have lost a \`${textOf(lost.text)}\`. Move code without rewriting it.`;
  throw new WitnessDrop("breaks-fixed-twin", detail);
}

interface Difference {
  /** How many tokens the twins differ in. */
  size: number;
  /** The operators, literals and keywords that the buggy twin has more or fewer of, as a byte view. */
  summary: string;
}

function differenceOf({ buggy, fixed }: Twins, path: string): Difference {
  const parts = diffArrays(codeIn(fixed, path), codeIn(buggy, path), { comparator: (a, b) => a.text === b.text });
  let size = 0;
  const surplus = new Map<string, number>();
  for (const { value: tokens, added, removed } of parts) {
    if (!added && !removed) continue;
    size += tokens.length;
    for (const token of tokens) {
      if (isName(token) || PUNCTUATION.test(token.text)) continue;
      surplus.set(token.text, (surplus.get(token.text) ?? 0) + (added ? 1 : -1));
    }
  }
  const signed = [...surplus].flatMap(([text, count]) => {
    const sign = count > 0 ? "+" : "-";
    return Array.from({ length: Math.abs(count) }, () => `${sign}\`${text}\``);
  });
  return { size, summary: signed.sort().join(" ") || "names and order alone" };
}

/** The twins must differ as they did without operators. A value may be reached by a longer path, such as `order.size`. */
export function checkSameBug(path: string, bare: Twins, twins: Twins): void {
  checkEditSize(twins.fixed, twins.buggy);
  const before = differenceOf(bare, path);
  const now = differenceOf(twins, path);
  if (now.summary !== before.summary) {
    const detail = `The buggy side differed from the fixed one by ${before.summary}, and now by ${now.summary}.`;
    throw new WitnessDrop("twins-drift", textOf(detail));
  }
  if (now.size > MAX_DIFFERENCE_GROWTH * before.size + EXTRA_DIFFERING_TOKENS)
    throw new WitnessDrop("twins-drift", `The two sides differed in ${before.size} tokens, and now in ${now.size}.`);
}
