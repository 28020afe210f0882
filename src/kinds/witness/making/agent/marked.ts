import { diffArrays } from "diff";
import type { Dual, Twins } from "../../../../rewriting/contract.js";
import { isImport, linesOf } from "../../../tokens.js";
import { Dropped } from "../workshop.js";

/*
 * An agent's dual is the same in every language: the lines in which the twins differ stand between markers, as in a merge
 * conflict. All else is written once, so it cannot differ.
 */
const MARKERS = ["<<<<<<< buggy", "======= fixed", ">>>>>>> end"];
const [SHARED, BUGGY, FIXED] = [0, 1, 2];

const STATEMENT =
  /^\s*(if|elif|else|for|while|catch|except|switch|match|case|with|return|class|await|yield|throw|raise|new|assert)\b/;
/** A declaration, a method with no modifier, and a function as a variable's value. */
const HEADERS = [
  /^\s*[\w$<@][\w$<>[\],.?*@ ]* (#?[\w$]+)(?:<[^()]*>)?\(/,
  /^\s*(#?[\w$]+)\((?!.*(?:[=-]>|\bfunction\b)).*\{\s*$/,
  /([\w$]+) = (?:async )?(?:function\b|\(.*=>)/,
];

const endingOf = (text: string): string => (/\r\n/.test(text) && !/(?<!\r)\n/.test(text) ? "\r\n" : "\n");
const terminated = (text: string): string => (text.endsWith("\n") ? text : text + endingOf(text));

/** Many tools rewrite the line endings of a file that they edit, which is no part of the edit. */
export function withEndingsOf(clean: string, text: string): string {
  const same = endingOf(clean) === "\r\n" ? text.replace(/\r?\n/g, "\r\n") : text;
  return clean.endsWith("\n") ? terminated(same) : same.replace(/\r?\n$/, "");
}

export function mark(buggy: string, fixed: string): Dual {
  const [open, middle, close] = MARKERS.map((marker) => marker + endingOf(fixed));
  let [marked, own, other] = ["", "", ""];
  const parts = diffArrays(linesOf(terminated(buggy)), linesOf(terminated(fixed)));
  for (const { value, added, removed } of [...parts, { value: [], added: false, removed: false }]) {
    if (removed) own += value.join("");
    else if (added) other += value.join("");
    else {
      marked += (own || other ? `${open}${own}${middle}${other}${close}` : "") + value.join("");
      [own, other] = ["", ""];
    }
  }
  return marked;
}

/** `host` is the function of the clean code that the bug was put in. Throws `Dropped`. */
export function twinsOf(marked: Dual, clean: string, host: string): Twins {
  const [buggy, fixed]: [string[], string[]] = [[], []];
  const places: { at: number; line: string }[] = [];
  let side = SHARED;
  for (const [index, line] of linesOf(marked).entries()) {
    if (MARKERS.includes(line.trim())) {
      if (line.trim() !== MARKERS[side])
        throw new Dropped("twins-drift", `Line ${index + 1} has "${line.trim()}" where "${MARKERS[side]}" is due.`);
      side = (side + 1) % MARKERS.length;
      continue;
    }
    if (side !== SHARED && line.trim() !== "") places.push({ at: buggy.length, line });
    if (side !== FIXED) buggy.push(line);
    if (side !== BUGGY) fixed.push(line);
  }
  if (side !== SHARED) throw new Dropped("twins-drift", `The file ends where "${MARKERS[side]}" is due.`);
  const place = places.find(({ line }) => !isImport(line)) ?? places[0];
  if (!place) throw new Dropped("twins-drift", "No lines are marked.");
  return {
    buggy: withEndingsOf(clean, buggy.join("")),
    fixed: withEndingsOf(clean, fixed.join("")),
    location: {
      function: newFunctionAround([...buggy.slice(0, place.at), place.line], clean) ?? host,
      line: Math.min(place.at + 1, buggy.length),
    },
  };
}

/** Operators may move the bug into a helper. Its header is less indented than the last line, and has a new name. */
function newFunctionAround(lines: string[], clean: string): string | undefined {
  const known = new Set(clean.match(/#?\b[\w$]+(?=[(<]| =)/g));
  let indent = lines.at(-1)?.search(/\S/) ?? 0;
  for (const line of lines.toReversed()) {
    const own = line.search(/\S/);
    // A header can take several lines, and its last is then as indented as its first.
    if (own < 0 || own >= indent || /^\s*([){*]|\/[/*]|#\s)/.test(line)) continue;
    indent = own;
    const [name] = STATEMENT.test(line) ? [] : HEADERS.flatMap((header) => header.exec(line)?.[1] ?? []);
    if (name && !known.has(name)) return name;
  }
  return undefined;
}
