import { codeStyleOf } from "../languages/registry.js";

const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source;
const SLASH_COMMENTS = new RegExp(`(${STRING})|//.*|/\\*[^]*?\\*/`, "g");
const HASH_COMMENTS = new RegExp(`(${STRING})|#.*`, "g");
/**
 * Code with so long a line is minified. Its comments are left in, since a quote or a slash inside a regular expression
 * could be taken for the start of a comment, and the rest of the line would be lost.
 */
const LONG_LINE = /^.{1000}/m;
/** A file is cut into runs only if it holds this share of a sample's longest words. */
const QUICK_CHECK = { words: 10, share: 0.4 };

/** Removes comments, and keeps every line at its number. `path` tells the language. */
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

const LANDMARK = /(?<=(?<!\.)\.|["'`])[A-Za-z_$][\w$]*|(?<![\w$.])(?:0x[\da-f]+|\d*\.?\d+(?:e\d+)?)/gi;

/** What a minifier and TypeScript's compiler keep: members' names, the first word of each string, and numbers. */
export const LANDMARKS: Measure = {
  itemsOf(code) {
    const found = code.match(LANDMARK) ?? [];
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

/** A set of runs from one piece of code, to look for in other files. */
export class Sample {
  readonly runs: Set<string>;
  private readonly longestWords: string[];

  constructor(
    private readonly measure: Measure,
    runs: string[],
  ) {
    this.runs = new Set(runs);
    const words = new Set(runs.flatMap((run) => run.match(/[A-Za-z_$][\w$]*/g) ?? []));
    this.longestWords = [...words].sort((a, b) => b.length - a.length).slice(0, QUICK_CHECK.words);
  }

  /** No run spans two of the pieces. */
  static of(measure: Measure, pieces: string[]): Sample {
    const runs = pieces.flatMap((piece) => runsOf(measure, piece));
    return new Sample(measure, runs);
  }

  /** The share of the runs that a file holds, from 0 to 1. `code` gives the text of `bytes`. */
  shareIn(bytes: Buffer, code: () => string): number {
    if (this.runs.size === 0) return 0;
    const presentWords = this.longestWords.filter((word) => bytes.includes(word));
    if (presentWords.length < QUICK_CHECK.share * this.longestWords.length) return 0;
    const sharedRuns = runsOf(this.measure, code()).filter((run) => this.runs.has(run));
    return new Set(sharedRuns).size / this.runs.size;
  }
}
