// The four texts that are made of a source file: as it is, traced, merged with its twin, and watched.
import { type CompileError, type Twin, UnmergeableTwins } from "../../../execution/project.js";
import { lineNumber } from "../../../rewriting/text/lines.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { unreadableIn } from "../../../rewriting/tree/damage.js";
import { messageOf } from "../../../support/errors.js";
import { decodeText } from "../../../support/text.js";
import { apiOf } from "./api.js";
import { merged } from "./merging.js";
import { parseFile } from "./syntax.js";
import { type TracedFile, withProbes } from "./tracing.js";
import { withWatcher } from "./watching.js";

const MAX_ERRORS_SHOWN = 10;

function read(path: string, source: Uint8Array): Code | CompileError {
  const root = parseFile(path, decodeText(source));
  const unreadable = unreadableIn(root).slice(0, MAX_ERRORS_SHOWN);
  if (unreadable.length === 0) return root;
  const lines = new Set(unreadable.map(({ start }) => lineNumber(root.source, start)));
  return { diagnostics: [...lines].map((line) => `${path}:${line}: this cannot be parsed.`).join("\n") };
}

const parses = (path: string, text: string): boolean => unreadableIn(parseFile(path, text)).length === 0;

export function build(path: string, source: Uint8Array): { code: string; api: string[] } | CompileError {
  const root = read(path, source);
  return "diagnostics" in root ? root : { code: root.source, api: apiOf(root) };
}

export function trace(path: string, source: Uint8Array, firstNumber: number): TracedFile | CompileError {
  const root = read(path, source);
  return "diagnostics" in root ? root : withProbes(root, firstNumber);
}

/** Gives the merged text twice, once with each twin on the first side of the switches. */
export function blind(path: string, twins: Record<Twin, Uint8Array>): Record<Twin, string> {
  const buggy = parseFile(path, decodeText(twins.buggy));
  const fixed = parseFile(path, decodeText(twins.fixed));
  try {
    const texts = { buggy: merged(buggy, fixed, "buggy"), fixed: merged(buggy, fixed, "fixed") };
    if (!parses(path, texts.buggy)) throw new UnmergeableTwins("The merged twins do not parse.");
    return texts;
  } catch (error) {
    // A RangeError is a stack overflow, from code that nests too deeply.
    if (!(error instanceof UnmergeableTwins || error instanceof RangeError)) throw error;
    throw new UnmergeableTwins(`${path}: ${messageOf(error)}`);
  }
}

export function watch(path: string, twins: Record<Twin, Uint8Array>, leading: Twin): string | undefined {
  const isSame = Buffer.compare(twins.buggy, twins.fixed) === 0;
  const root = read(path, isSame ? twins.buggy : Buffer.from(blind(path, twins)[leading]));
  if ("diagnostics" in root) return undefined;
  const watched = withWatcher(root);
  return parses(path, watched) ? watched : undefined;
}
