// Reads the flags of a command in a project's test script.
import { parseArgs } from "node:util";

/** Each is a list of long names, with spaces between them. `name,n` gives a flag a short name too. */
export interface Flags {
  /** Flags that are kept, and take no value. */
  switches?: string;
  /** Flags that are kept, with one value. */
  valued?: string;
  /** Flags that are kept, with all the words up to the next flag. */
  lists?: string;
  /** Flags that are left out together with their value. Any other flag is left out too, and taken to have no value. */
  dropped?: string;
}

const namesIn = (list = ""): string[][] => (list.match(/\S+/g) ?? []).map((entry) => entry.split(","));

/** Returns the flags to keep, each as one word, and the words that belong to no flag. */
export function readFlags(words: string[], flags: Flags): { kept: string[]; operands: string[] } {
  const options: Record<string, { type: "string" | "boolean"; short?: string; group: string }> = {};
  for (const [group, list] of Object.entries(flags)) {
    const type = group === "switches" ? "boolean" : "string";
    for (const [name = "", short] of namesIn(list)) options[name] = { type, group, ...(short && { short }) };
  }
  const kept: string[] = [];
  const operands: string[] = [];
  let openList: string | undefined;
  for (const token of parseArgs({ args: words, options, strict: false, tokens: true }).tokens) {
    if (token.kind === "positional" && openList) kept.push(`--${openList}=${token.value}`);
    else if (token.kind === "positional") operands.push(token.value);
    if (token.kind !== "option") continue;
    const group = options[token.name]?.group ?? "dropped";
    openList = group === "lists" ? token.name : undefined;
    if (group === "dropped") continue;
    kept.push(token.value === undefined ? `--${token.name}` : `--${token.name}=${token.value}`);
  }
  return { kept, operands };
}

/** Flags that change what Node.js can run. */
const NODE_FEATURE =
  /^--(no-)?(experimental-(?!test-coverage|loader)|expose[-_]gc|harmony|max[-_]old[-_]space[-_]size=)/;
const NODE_FLAGS: Flags = { valued: "require,r import loader experimental-loader conditions,C" };

export const isNodeFeature = (word: string): boolean => NODE_FEATURE.test(word);

/** The features among the words that this Node.js has. It would refuse to start with any other. */
export const nodeFeaturesIn = (words: string[]): string[] =>
  words.filter(
    (word) => isNodeFeature(word) && (/^--expose/.test(word) || process.allowedNodeEnvironmentFlags.has(word)),
  );

export const nodeOptionsIn = (words: string[]): string[] => [
  ...nodeFeaturesIn(words),
  ...readFlags(words, NODE_FLAGS).kept,
];

/**
 * Splits a command that starts one of `programs`, by its name or as `node OPTIONS node_modules/...`. Returns undefined
 * for any other command.
 */
export function splitAt(programs: string[], words: string[]): { node: string[]; own: string[] } | undefined {
  const [first = "", ...rest] = words;
  if (programs.includes(first)) return { node: [], own: rest };
  const script = new RegExp(`node_modules/.*/(${programs.join("|")})(\\.[cm]?js)?$`);
  const at = first === "node" ? rest.findIndex((word) => script.test(word)) : -1;
  return at < 0 ? undefined : { node: nodeOptionsIn(rest.slice(0, at)), own: rest.slice(at + 1) };
}
