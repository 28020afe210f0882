// An agent's dual is the same in every language: the lines in which the twins differ stand between markers, as in a
// merge conflict. All else is written once, so it cannot differ. Duals and twins are byte views.
import { diffArrays } from "diff";
import type { Dual, Twins } from "../../../../rewriting/contract.js";
import { isImport, linesOf } from "../../../tokens.js";
import { WitnessDrop } from "../drop.js";
import { textOf } from "../source.js";

const BUGGY_MARKER = "<<<<<<< buggy";
const FIXED_MARKER = "======= fixed";
const END_MARKER = ">>>>>>> end";
const MARKERS = [BUGGY_MARKER, FIXED_MARKER, END_MARKER];

type Section = "shared" | "buggy" | "fixed";

/** For each section of a dual, the marker that ends it and the section that follows. */
const SECTION_ENDS: Record<Section, { marker: string; next: Section }> = {
  shared: { marker: BUGGY_MARKER, next: "buggy" },
  buggy: { marker: FIXED_MARKER, next: "fixed" },
  fixed: { marker: END_MARKER, next: "shared" },
};

/** The characters of a name, for use inside a character class. */
const NAME = String.raw`\p{L}\p{N}_$`;
const STATEMENT =
  /^\s*(if|elif|else|for|while|catch|except|switch|match|case|with|return|class|await|yield|throw|raise|new|assert)\b/;
/** A line that is a comment, or that ends a header of several lines and is then as indented as the header's first. */
const NO_BLOCK_START = /^\s*([){*]|\/[/*]|#\s)/;
/** These match a declaration, a method with no modifier, and a function as a variable's value, and capture the name. */
const HEADERS = [
  String.raw`^\s*[${NAME}<@][${NAME}<>[\],.?*@ ]* (#?[${NAME}]+)(?:<[^()]*>)?\(`,
  String.raw`^\s*(#?[${NAME}]+)\((?!.*(?:[=-]>|\bfunction\b)).*\{\s*$`,
  String.raw`([${NAME}]+) = (?:async )?(?:function\b|\(.*=>)`,
].map((pattern) => new RegExp(pattern, "u"));
const CALLED_OR_ASSIGNED = new RegExp(`#?(?<![${NAME}])[${NAME}]+(?=[(<]| =)`, "gu");

const endingOf = (view: string): string => (/\r\n/.test(view) && !/(?<!\r)\n/.test(view) ? "\r\n" : "\n");
const terminated = (view: string): string => (view.endsWith("\n") ? view : view + endingOf(view));

/** Many tools rewrite the line endings of a file that they edit, which is no part of the edit. */
export function withEndingsOf(clean: string, edited: string): string {
  const converted = endingOf(clean) === "\r\n" ? edited.replace(/\r?\n/g, "\r\n") : edited;
  return clean.endsWith("\n") ? terminated(converted) : converted.replace(/\r?\n$/, "");
}

/** Joins two twins into a dual. */
export function mark(buggy: string, fixed: string): Dual {
  const ending = endingOf(fixed);
  let dual = "";
  let onlyBuggy = "";
  let onlyFixed = "";
  const endBlock = (): void => {
    if (onlyBuggy === "" && onlyFixed === "") return;
    dual += `${BUGGY_MARKER}${ending}${onlyBuggy}${FIXED_MARKER}${ending}${onlyFixed}${END_MARKER}${ending}`;
    onlyBuggy = "";
    onlyFixed = "";
  };
  for (const { value, added, removed } of diffArrays(linesOf(terminated(buggy)), linesOf(terminated(fixed)))) {
    const lines = value.join("");
    if (removed) onlyBuggy += lines;
    else if (added) onlyFixed += lines;
    else {
      endBlock();
      dual += lines;
    }
  }
  endBlock();
  return dual;
}

/** `editedFunction` names the function of the clean code that the bug was put in. Throws `WitnessDrop`. */
export function twinsOf(dual: Dual, clean: string, editedFunction: string): Twins {
  const buggy: string[] = [];
  const fixed: string[] = [];
  /** Each line of code between markers, as real text, and how many lines of the buggy twin come before it. */
  const marked: { text: string; linesBefore: number }[] = [];
  let section: Section = "shared";
  for (const [index, line] of linesOf(dual).entries()) {
    const text = textOf(line);
    const trimmed = text.trim();
    if (MARKERS.includes(trimmed)) {
      const due: (typeof SECTION_ENDS)[Section] = SECTION_ENDS[section];
      if (trimmed !== due.marker)
        throw new WitnessDrop("twins-drift", `Line ${index + 1} has "${trimmed}" where "${due.marker}" is due.`);
      section = due.next;
      continue;
    }
    if (section !== "shared" && trimmed !== "") marked.push({ text, linesBefore: buggy.length });
    if (section !== "fixed") buggy.push(line);
    if (section !== "buggy") fixed.push(line);
  }
  if (section !== "shared")
    throw new WitnessDrop("twins-drift", `The file ends where "${SECTION_ENDS[section].marker}" is due.`);
  const bugLine = marked.find(({ text }) => !isImport(text)) ?? marked[0];
  if (!bugLine) throw new WitnessDrop("twins-drift", "No lines are marked.");

  const linesAbove = buggy.slice(0, bugLine.linesBefore).map(textOf);
  return {
    buggy: withEndingsOf(clean, buggy.join("")),
    fixed: withEndingsOf(clean, fixed.join("")),
    location: {
      function: newFunctionAround(bugLine.text, linesAbove, textOf(clean)) ?? editedFunction,
      line: Math.min(bugLine.linesBefore + 1, buggy.length),
    },
  };
}

/**
 * Operators may move the bug into a helper. Its header is above the bug's line, is less indented, and has a name that
 * the clean file lacks. The arguments are real text.
 */
function newFunctionAround(bugLine: string, linesAbove: string[], clean: string): string | undefined {
  const oldNames = new Set(clean.match(CALLED_OR_ASSIGNED));
  let innerIndent = bugLine.search(/\S/);
  for (const line of linesAbove.toReversed()) {
    const indent = line.search(/\S/);
    if (indent < 0 || indent >= innerIndent || NO_BLOCK_START.test(line)) continue;
    innerIndent = indent;
    if (STATEMENT.test(line)) continue;
    const [name] = HEADERS.flatMap((header) => header.exec(line)?.[1] ?? []);
    if (name && !oldNames.has(name)) return name;
  }
  return undefined;
}
