import { extname } from "node:path";
import { decodeEscapes, decodeHexBytes, decodeMarkup, MARKUP } from "./decoding.js";

/** Text that lies inside a file of another language. All text here is a `byteView`. */
interface Found {
  at: number;
  text: string;
}

const TCL = /^\.(tcl|test|tm|exp)$/;
const MOST_BRACES_DEEP = 64;
/** How far after an opening line its closing line is looked for. */
const MOST_LOOKAHEAD = 65_536;

/** The texts inside a file that could be inputs, in the file's order. None is longer than `maxLength`. */
export function embeddedTexts(path: string, text: string, maxLength: number): string[] {
  const extension = extname(path).toLowerCase();
  const finders = [fencedCode, hereDocuments, sections];
  if (TCL.test(extension)) finders.push(braceBlocks, tclStrings);
  else if (MARKUP.test(extension)) finders.push(markedUpCode);
  else finders.push(stringLiterals, byteArrays);
  return finders
    .flatMap((find) => find(text))
    .filter((found) => found.text.length <= maxLength && /\S/.test(found.text))
    .sort((a, b) => a.at - b.at)
    .map((found) => found.text);
}

/** The group `body` of each match. */
function bodies(text: string, pattern: RegExp, decode = (body: string): string => body): Found[] {
  return Array.from(text.matchAll(pattern), (match) => ({ at: match.index, text: decode(match.groups?.body ?? "") }));
}

/** The lines after each match of `opening`, up to the next match of what `closing` makes of it. */
function linesBetween(text: string, opening: RegExp, closing: (mark: string) => string): Found[] {
  const found: Found[] = [];
  let done = 0;
  for (const match of text.matchAll(opening)) {
    if (match.index < done) continue;
    const at = match.index + match[0].length;
    const ahead = text.slice(at, at + MOST_LOOKAHEAD);
    const end = new RegExp(closing(match.groups?.mark ?? ""), "m").exec(ahead);
    if (!end) continue;
    found.push({ at, text: ahead.slice(0, end.index) });
    done = at + end.index + end[0].length;
  }
  return found;
}

/** Markdown's fences, and Texinfo's examples. */
const fencedCode = (text: string): Found[] => [
  ...linesBetween(text, /^[ \t]*(?<mark>```|~~~).{0,80}\r?\n/gm, (mark) => `^[ \\t]*${mark}`),
  ...linesBetween(text, /^@(?<mark>example|verbatim)\r?\n/gm, (mark) => `^@end ${mark}`),
];

const hereDocuments = (text: string): Found[] =>
  linesBetween(text, /<<[-~<]? ?['"\\]?(?<mark>[A-Z_]\w{0,40}).{0,200}\r?\n/g, (mark) => `^[ \\t]*${mark}\\b`);

/** What follows a line such as `--FILE--`, up to the next such line. */
function sections(text: string): Found[] {
  const headings = [...text.matchAll(/^--[A-Z_]+--\r?\n/gm)];
  return headings.map((heading, index) => ({
    at: heading.index,
    text: text.slice(heading.index + heading[0].length, headings[index + 1]?.index),
  }));
}

function braceBlocks(text: string): Found[] {
  const found: Found[] = [];
  const open: number[] = [];
  for (const { 0: mark, index } of text.matchAll(/\\.|[{}]/g)) {
    if (mark === "{") open.push(index + 1);
    if (mark !== "}") continue;
    const at = open.pop();
    if (at !== undefined && open.length < MOST_BRACES_DEEP) found.push({ at, text: text.slice(at, index) });
  }
  return found;
}

/** A quote counts only at the edge of a word, and the string can span lines. */
const tclStrings = (text: string): Found[] =>
  bodies(text, /(?<=\s)"(?<body>(?:[^"\\]|\\[\s\S]){0,8000})"(?=[\s\];}])/g, decodeEscapes);

const markedUpCode = (text: string): Found[] =>
  bodies(text, /<(pre|programlisting)\b[^<>]*>(?<body>[\s\S]{0,16000}?)<\/\1>/g, decodeMarkup);

const LITERAL = new RegExp(
  [
    /R"(?<mark>\w{0,16})\((?<raw>[\s\S]{0,16000}?)\)\k<mark>"/,
    /(?<quotes>"""|''')(?<long>[\s\S]{0,16000}?)\k<quotes>/,
    /"(?<double>(?:[^"\\\n]|\\[\s\S]){0,8000})"/,
    /(?<!\w)'(?<single>(?:[^'\\\n]|\\.){0,8000})'/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** Literals with only white space, or a `+`, between them are one. */
function stringLiterals(text: string): Found[] {
  const found: Found[] = [];
  let done = 0;
  for (const match of text.matchAll(LITERAL)) {
    const { raw, long, double, single } = match.groups ?? {};
    const value = raw ?? decodeEscapes(long ?? double ?? single ?? "");
    const last = found.at(-1);
    if (last && /^[\s\\]*(\+\s*)?$/.test(text.slice(done, match.index))) last.text += value;
    else found.push({ at: match.index, text: value });
    done = match.index + match[0].length;
  }
  return found;
}

/** Finds lists of bytes, such as `{0x89, 0x50, 0x4e, ...}`. */
const byteArrays = (text: string): Found[] =>
  bodies(text, /[{[]\s*(?<body>(?:(?:\(byte\) ?)?0x[0-9a-f]{1,2}\b[,\s]*){8,8000})[}\]]/gi, decodeHexBytes);
