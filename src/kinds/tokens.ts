import { codeStyleOf } from "../languages/registry.js";

export interface Token {
  kind: "comment" | "literal" | "word" | "sign";
  text: string;
}

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const TRIPLE = String.raw`"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''`;
const TEMPLATE = "`(?:\\\\.|[^`\\\\])*`";
const REGEX = String.raw`(?=/)(?<=(?:[=(,:;!&|?[]|return)\s{0,40})/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+/`;
const REST = String.raw`(?<word>[\p{L}_$][\p{L}\p{N}_$]*)|(?<sign>[=!]==|&&|\|\||\?\?|\?\.|\+\+|--|[=-]>|[-+*/%&|^<>=!]=|\S)`;

const pattern = (comment: string, literal: string): RegExp =>
  new RegExp(String.raw`(?<comment>${comment})|(?<literal>${literal}|\d[\w.]*)|${REST}`, "gsu");

const WITH_SLASH_COMMENTS = pattern(String.raw`//[^\n]*|/\*.*?\*/`, [TRIPLE, QUOTED, TEMPLATE, REGEX].join("|"));
const WITH_HASH_COMMENTS = pattern(String.raw`#[^\n]*`, [TRIPLE, QUOTED].join("|"));
const KINDS = ["comment", "literal", "word", "sign"] as const;

/**
 * Splits source, or a fragment of it, without parsing it. Where indentation makes the blocks, a change of it is a
 * brace, and a docstring is a comment. Code is never rewritten from these, so a wrong guess costs a candidate at worst.
 */
export function tokensOf(text: string, path: string): Token[] {
  const tokens: Token[] = [];
  const indents = [0];
  let depth = 0;
  let end = 0;
  const style = codeStyleOf(path);
  for (const match of text.matchAll(style?.lineComment === "#" ? WITH_HASH_COMMENTS : WITH_SLASH_COMMENTS)) {
    let kind = KINDS.find((name) => match.groups?.[name] !== undefined) ?? "sign";
    const gap = text.slice(end, match.index);
    const startsLine = end === 0 || gap.includes("\n");
    if (style?.blocks === "indentation" && depth === 0 && kind !== "comment" && startsLine) {
      const indent = gap.length - gap.lastIndexOf("\n") - 1;
      tokens.push(...changeIndent(indents, indent));
      const isDocstring = kind === "literal" && /^["'].*["']$/s.test(match[0]) && endsLine(text, match);
      if (isDocstring) kind = "comment";
    }
    if (kind === "sign" && "([{".includes(match[0])) depth++;
    if (kind === "sign" && ")]}".includes(match[0])) depth = Math.max(0, depth - 1);
    tokens.push({ kind, text: kind === "comment" ? match[0].replace(/\s+/g, " ").trim() : match[0] });
    end = match.index + match[0].length;
  }
  return tokens;
}

/** Moves the stack of open `indents` to `indent`, and returns a brace for each block that this closes or opens. */
function changeIndent(indents: number[], indent: number): Token[] {
  const braces: Token[] = [];
  while (indent < (indents.at(-1) ?? 0)) {
    indents.pop();
    braces.push({ kind: "sign", text: "}" });
  }
  if (indent > (indents.at(-1) ?? 0)) {
    indents.push(indent);
    braces.push({ kind: "sign", text: "{" });
  }
  return braces;
}

function endsLine(text: string, match: RegExpExecArray): boolean {
  const rest = /[ \t\r]*(#|\n|$)/y;
  rest.lastIndex = match.index + match[0].length;
  return rest.test(text);
}

export const codeOf = (text: string, path: string): Token[] =>
  tokensOf(text, path).filter(({ kind }) => kind !== "comment");

/** Returns a text that is the same for two texts that differ in layout and comments alone. */
export const essenceOf = (text: string, path: string): string =>
  codeOf(text, path)
    .map((token) => token.text)
    .join(" ");

/** Splits a text into lines, each with its line ending. */
export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const isImport = (line: string): boolean =>
  /^(import\s|from\s+\S+\s+import\s|(const|let|var)\s.*=\s*require\([^()]*\);?\s*$)/.test(line);
