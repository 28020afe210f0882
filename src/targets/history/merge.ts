// A three-way merge that survives later work elsewhere in a line, such as a new type annotation.
// Each function takes three texts: ours, the one that both sides started from, and theirs.

/** git's own merge. Where it is not clean, the text has conflicts marked as `MARKER_OPTIONS` asks. */
export type LineMerger = (versions: string[]) => Promise<{ isClean: boolean; text: string }>;

/** The markers are longer than any that a source file would hold. */
export const MARKER_OPTIONS = ["--diff3", "--marker-size=41"];
const CONFLICT = /^<{41} [^\n]*\n(.*?)^\|{41} [^\n]*\n(.*?)^={41}\r?\n(.*?)^>{41} [^\n]*\n/gms;

/** In a long stretch, common words would be matched by chance. */
const MOST_CONFLICT_LINES = 30;
const WORD = /\w+|[ \t]+|\r?\n|./gs;

/** Undefined if both sides changed the same words, or neighbouring ones. */
export async function mergeByLinesAndWords(versions: string[], mergeLines: LineMerger): Promise<string | undefined> {
  const { isClean, text } = await mergeLines(versions);
  if (isClean) return text;
  const resolved: string[] = [];
  for (const [, ...sides] of text.matchAll(CONFLICT)) {
    const merged = await mergeWords(sides, mergeLines);
    if (merged === undefined) return undefined;
    resolved.push(merged);
  }
  // With no conflict marked, git has refused the file, as it does a binary one.
  return resolved.length === 0 ? undefined : text.replace(CONFLICT, () => resolved.shift() ?? "");
}

/** Puts each word on a line of its own, as JSON, and merges those lines. */
async function mergeWords(versions: string[], mergeLines: LineMerger): Promise<string | undefined> {
  if (versions.some((text) => text.split("\n").length > MOST_CONFLICT_LINES)) return undefined;
  const asLines = (text: string): string => text.replace(WORD, (word) => `${JSON.stringify(word)}\n`);
  const { isClean, text } = await mergeLines(versions.map(asLines));
  return isClean ? text.replace(/[^\n]*\n/g, (line) => JSON.parse(line)) : undefined;
}
