// These rules go by layout and by words that many languages share. Running the program shows where they were wrong.

const COMMENT = /^\s*(#|\/\/|--|\/\*|\*)/;
const CLOSER = /^([}\])]|end\b)/i;
const CONTINUATION = /^([{}\]).]|(end|else|elsif|elif|except|rescue|ensure|when|catch|finally)\b)/i;
/** A statement's heading ends where its body, its value or its condition starts. */
const HEADING = /^.*?(?=[({=<]|\b(?:as|set|select|values|where|begin)\b|$)/is;
const LONGEST_HEADING = 200;

const indentOf = (line: string): number => line.search(/\S/);

/**
 * The top-level blocks of a script. Each starts on a line that is not indented, and comments between them are dropped.
 */
export function topLevelBlocks(script: string): string[] {
  const lines = script.split("\n");
  const hasClosers = lines.some((line) => CLOSER.test(line));
  const blocks: string[][] = [];
  // Within a body, a line that is not indented belongs to a string or a here-document.
  let isInBody = false;
  for (const line of lines) {
    const indent = indentOf(line);
    if (!isInBody && (indent < 0 || COMMENT.test(line))) continue;
    if (indent === 0 && !isInBody && !CONTINUATION.test(line)) blocks.push([]);
    blocks.at(-1)?.push(line);
    if (indent > 0) isInBody = hasClosers;
    if (CLOSER.test(line)) isInBody = false;
  }
  return blocks.map((block) => block.join("\n").trimEnd());
}

/** Splits after each line that ends with a semicolon, unless the next is indented further or continues a block. */
export function statementsOf(text: string): string[] {
  const statements: string[][] = [];
  let firstIndent = 0;
  let hasEnded = true;
  for (const line of text.split("\n")) {
    const indent = indentOf(line);
    if (indent < 0 || (hasEnded && COMMENT.test(line))) continue;
    const isNew = hasEnded && indent <= firstIndent && !CONTINUATION.test(line.trimStart());
    if (isNew || statements.length === 0) {
      statements.push([]);
      firstIndent = indent;
    }
    statements.at(-1)?.push(line);
    hasEnded = line.trimEnd().endsWith(";");
  }
  return statements.map((statement) => statement.join("\n").trim());
}

export const namesIn = (text: string): string[] => text.match(/[A-Za-z_]\w*/g) ?? [];

/**
 * Returns a text's first word in lower case. Every number is `0`, and a text that starts with neither a letter nor a
 * digit gives its first character.
 */
export function firstWord(text: string): string {
  const [word = ""] = /[A-Za-z_]+|\S/.exec(text) ?? [];
  return word.toLowerCase().replace(/\d/, "0");
}

/** Whether it only looks at what is there, so that no later statement needs it. */
export const onlyReads = (statement: string): boolean =>
  /^(select|explain|values|assert\w*|test\w*|print|puts)\b/i.test(statement) ||
  (/^with\b/i.test(statement) && !/\b(insert|update|delete)\b/i.test(statement));

/**
 * The names that a statement defines or changes: those of its heading, without keywords. A statement with none, such
 * as a setting or the start of a transaction, bears on all that follows.
 */
export function subjectsOf(statement: string): string[] {
  if (/^(pragma|attach|detach|savepoint|release|rollback|import|require|use)\b/i.test(statement)) return [];
  const [heading = ""] = HEADING.exec(statement.slice(0, LONGEST_HEADING)) ?? [];
  const names = namesIn(heading.replace(/\n(?!\s*[A-Z]{2}).*/s, ""));
  const isKeyword = (name: string, index: number): boolean =>
    /^[A-Z]{2,}$/.test(name) || (index === 0 && names.length > 1);
  const subjects = names.filter((name, index) => !isKeyword(name, index));
  // A name in capitals alone is no keyword if something is assigned to it.
  return /^\w+\s*=/.test(statement) ? names : subjects;
}
