import { codeStyleOf } from "../languages/registry.js";

const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source;
const SLASH_COMMENTS = new RegExp(`(${STRING})|//.*|/\\*[^]*?\\*/`, "g");
const HASH_COMMENTS = new RegExp(`(${STRING})|#.*`, "g");
/** No person writes a longer line. A pattern that holds a quote or a slash would be taken for a comment's start there. */
const LONG_LINE = /^.{1000}/m;

/** Every line keeps its number. `path` tells the language. */
export function withoutComments(text: string, path: string): string {
  if (LONG_LINE.test(text)) return text;
  const comments = codeStyleOf(path)?.lineComment === "#" ? HASH_COMMENTS : SLASH_COMMENTS;
  return text.replace(comments, (whole, string?: string) => string ?? whole.replace(/[^\n]/g, ""));
}

/** One way to compare two pieces of code: by the runs of `length` items that they share. */
export interface Measure {
  itemsOf(code: string): string[];
  length: number;
}

/** What a formatter keeps: words and operators, without brackets, quotes, commas and semicolons. */
export const TOKENS: Measure = { itemsOf: (code) => code.match(/[\w$]+|[-+*/%<>=!&|^~?]/g) ?? [], length: 6 };

/** What a minifier and TypeScript's compiler keep: members' names, the first word of each string, and numbers. */
export const LANDMARKS: Measure = {
  itemsOf(code) {
    const found =
      code.match(/(?<=(?<!\.)\.|["'`])[A-Za-z_$][\w$]*|(?<![\w$.])(?:0x[\da-f]+|\d*\.?\d+(?:e\d+)?)/gi) ?? [];
    const plain = found.map((item) => (/^[\d.]/.test(item) ? String(Number(item)) : item));
    // A minifier writes true as !0, and undefined as void 0.
    return plain.filter((item) => item !== "0" && item !== "1");
  },
  length: 3,
};

export function runsOf({ itemsOf, length }: Measure, code: string): string[] {
  const items = itemsOf(code);
  return items.slice(length - 1).map((_, start) => items.slice(start, start + length).join(" "));
}

/** Runs to look for in other files. */
export class Sample {
  readonly runs: Set<string>;
  /** A file without most of these is not worth cutting into runs. */
  private readonly longestWords: string[];

  constructor(
    private readonly measure: Measure,
    runs: string[],
  ) {
    this.runs = new Set(runs);
    const words = new Set(runs.flatMap((run) => run.match(/[A-Za-z_$][\w$]*/g) ?? []));
    this.longestWords = [...words].sort((a, b) => b.length - a.length).slice(0, 10);
  }

  /** From 0 to 1. `code` gives the text of `bytes`. */
  shareIn(bytes: Buffer, code: () => string): number {
    const present = this.longestWords.filter((word) => bytes.includes(word));
    if (this.runs.size === 0 || present.length < 0.4 * this.longestWords.length) return 0;
    return new Set(runsOf(this.measure, code()).filter((run) => this.runs.has(run))).size / this.runs.size;
  }
}
