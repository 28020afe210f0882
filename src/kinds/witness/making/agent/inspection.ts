import { diffArrays } from "diff";
import type { SourceFunction } from "../../../../execution/project.js";
import type { Twins } from "../../../../rewriting/contract.js";
import { sum } from "../../../../support/collections.js";
import { lineMap } from "../../../../support/patch.js";
import { codeOf, essenceOf, isImport, linesOf, type Token, tokensOf } from "../../../tokens.js";
import { Dropped, type SourceText } from "../workshop.js";
import type { BugBrief } from "./specs.js";

/* What can be said of an agent's edit from its text. Each check throws `Dropped`. */

const MOST_CHANGED_LINES = 400;
const TELLING =
  /^(bug(s|gy|ged)?|inject(ed|ion)?|intention(al|ally)|deliberate(ly)?|mutant|fault(y)?|flaw(ed)?|defect(ive)?|wrong(ly)?|broken|incorrect(ly)?|typo|sabotage[d]?|oops|fixme|todo|hack|witness|invert(ed)?|flipped|misrout(e|ed|ing)|fixed|correct|rare|trigger)$/;
/** These say what code does, where another word only names something. */
const KEYWORDS = new Set(
  "and or not is in if else true false True False null None undefined await return break continue throw raise".split(
    " ",
  ),
);
const PUNCTUATION = /^[()[\]{},.;:]$/;

/** The lines that go and come. It also keeps later comparisons quick, by refusing too many. */
function editOf(before: string, after: string): { removed: string; added: string } {
  const parts = diffArrays(linesOf(before), linesOf(after), { maxEditLength: MOST_CHANGED_LINES });
  if (!parts) throw new Dropped("too-large", `More than ${MOST_CHANGED_LINES} lines were changed.`);
  const side = (name: "removed" | "added"): string => parts.flatMap((part) => (part[name] ? part.value : [])).join("");
  return { removed: side("removed"), added: side("added") };
}

/** A bug must change code, in a way that fits its type. */
export function checkBug({ text: clean, path }: SourceText, buggy: string, { touches }: BugBrief): void {
  if (buggy === clean) throw new Dropped("no-change");
  if (essenceOf(buggy, path) === essenceOf(clean, path)) throw new Dropped("formatting-only");
  const { removed, added } = editOf(clean, buggy);
  const code = ` ${essenceOf(removed, path)} ${essenceOf(added, path)} `;
  if (touches.length > 0 && !touches.some((wanted) => code.includes(` ${essenceOf(wanted, path)} `)))
    throw new Dropped("wrong-type", `A changed line must hold one of: ${touches.join(" ")}`);
}

/** The innermost of `offered` that holds the whole edit, apart from imports. */
export function hostOf<F extends SourceFunction>(clean: string, buggy: string, offered: F[]): F {
  const lines = linesOf(clean);
  const joined = (own: string[]): string => own.filter((line) => !isImport(line)).join("");
  const after = joined(linesOf(buggy));
  const holds = ({ line, lastLine }: F): boolean => {
    let [start, end] = [line - 1, lastLine];
    // A function that is removed takes its annotations, its comment and a blank line along.
    while (start > 0 && /^\s*($|@|\/[/*]|\*|#\s)/.test(lines[start - 1] ?? "")) start--;
    while (lines[end]?.trim() === "") end++;
    const [head, tail] = [joined(lines.slice(0, start)), joined(lines.slice(end))];
    return after.length >= head.length + tail.length && after.startsWith(head) && after.endsWith(tail);
  };
  const host = offered.toSorted((a, b) => a.lastLine - a.line - (b.lastLine - b.line)).find(holds);
  if (!host)
    throw new Dropped("wrong-place", "Apart from imports, all changes must be in one of the listed functions.");
  return host;
}

const wordsIn = (tokens: Token[]): Set<string> =>
  new Set(
    tokens.flatMap(({ text }) => text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase()),
  );

/** No list of words covers all that a comment could say, so none may be added. */
export function checkDiscretion({ text: clean, path }: SourceText, buggy: string): void {
  const [before, after] = [tokensOf(clean, path), tokensOf(buggy, path)];
  const comments = new Set(before.filter(({ kind }) => kind === "comment").map(({ text }) => text));
  const comment = after.find(({ kind, text }) => kind === "comment" && !comments.has(text));
  if (comment) throw new Dropped("gives-away", `This comment is new: ${comment.text}`);
  const known = wordsIn(before.filter(({ kind }) => kind !== "comment"));
  const word = [...wordsIn(after.filter(({ kind }) => kind !== "comment"))].find(
    (own) => TELLING.test(own) && !known.has(own),
  );
  if (word) throw new Dropped("gives-away", `A new name or string has the word "${word}".`);
}

/** An operator must do more than rename, and do it in one of `near` or in code that was added to the clean file. */
export function checkRefactoring(source: SourceText, before: string, after: string, near: SourceFunction[]): void {
  if (before === after) throw new Dropped("no-change");
  const shape = (text: string): string =>
    codeOf(text, source.path)
      .map(({ kind, text: own }) => (kind === "word" && !KEYWORDS.has(own) ? "_" : own))
      .join(" ");
  if (shape(before) === shape(after)) throw new Dropped("formatting-only");
  editOf(before, after);

  const origins = new Map([...lineMap(Buffer.from(source.text), Buffer.from(before))].map(([from, to]) => [to, from]));
  const isNear = (at: number): boolean => {
    const origin = origins.get(at);
    return origin === undefined || near.some(({ line, lastLine }) => line <= origin && origin <= lastLine);
  };
  const moved = lineMap(Buffer.from(before), Buffer.from(after));
  const lines = linesOf(before);
  const isTouched = (line: string, at: number): boolean =>
    line.trim() !== "" &&
    isNear(at) &&
    (!moved.has(at) || (at < lines.length && isNear(at + 1) && moved.get(at + 1) !== (moved.get(at) ?? 0) + 1));
  if (!lines.some((line, index) => isTouched(line, index + 1)))
    throw new Dropped("wrong-place", "Nothing changed in the code that the exposing test runs.");
}

/** Tests do not cover all behaviour. The built-in operators only move code, so none has cause to lose one of these. */
export function checkNothingLost(path: string, before: string, after: string): void {
  const { removed, added } = editOf(before, after);
  const kept = new Set(codeOf(added, path).map(({ text }) => text));
  const lost = codeOf(removed, path).find(
    ({ kind, text }) =>
      (kind === "literal" || /^([-+*/%<>]|[<>]=|[=!]==?|&&|\|\||\?\?|and|or)$/.test(text)) && !kept.has(text),
  );
  if (lost)
    throw new Dropped(
      "breaks-fixed-twin",
      `The lines that you changed have lost a \`${lost.text}\`. Move code without rewriting it.`,
    );
}

/** How many tokens the twins differ in, and by which operators, literals and keywords. */
function difference({ buggy, fixed }: Twins, path: string): { size: number; marks: string } {
  const parts = diffArrays(codeOf(fixed, path), codeOf(buggy, path), { comparator: (a, b) => a.text === b.text });
  const changed = parts.filter(({ added, removed }) => added || removed);
  const surplus = new Map<string, number>();
  for (const { value, added } of changed) {
    for (const { kind, text } of value)
      if (kind === "word" ? KEYWORDS.has(text) : !PUNCTUATION.test(text))
        surplus.set(text, (surplus.get(text) ?? 0) + (added ? 1 : -1));
  }
  const marks = [...surplus].flatMap(([text, count]) =>
    Array(Math.abs(count)).fill(`${count > 0 ? "+" : "-"}\`${text}\``),
  );
  return { size: sum(changed.map(({ count }) => count)), marks: marks.sort().join(" ") || "names and order alone" };
}

/** The twins must differ as they did without operators. A value may be reached by a longer path, such as `order.size`. */
export function checkSameBug(path: string, bare: Twins, twins: Twins): void {
  editOf(twins.fixed, twins.buggy);
  const [was, is] = [difference(bare, path), difference(twins, path)];
  if (is.marks !== was.marks)
    throw new Dropped(
      "twins-drift",
      `The buggy side differed from the fixed one by ${was.marks}, and now by ${is.marks}.`,
    );
  if (is.size > 3 * was.size + 4)
    throw new Dropped("twins-drift", `The two sides differed in ${was.size} tokens, and now in ${is.size}.`);
}
