// How much an agent must read. Lines say little of that, since a model drops comments and spaces before it reads.
import type { Project } from "../../execution/project.js";
import { sum } from "../../support/collections.js";
import { byteView } from "../../support/text.js";
import { codeOf } from "../tokens.js";
import { readClean } from "../witness/public.js";

export interface Size {
  lines: number;
  codeBytes: number;
}

/**
 * 40 calls of the shell show about 1 MB, and a strong model leaves out all but the bodies that have logic.
 * So it reads a project of this size whole, and then finds most bugs.
 */
const READ_WHOLE_BYTES = 3_000_000;
const DEFAULT_BUGS = { bytesForEach: 25_000, least: 3, most: 40 };

export function measure(project: Project): Size {
  const files = project.productionFiles.map((path) => ({ path, text: byteView(readClean(project, path)) }));
  return {
    lines: sum(files.map(({ text }) => text.split("\n").length - 1)),
    codeBytes: sum(files.map(({ path, text }) => sum(codeOf(text, path).map((token) => token.text.length)))),
  };
}

export const canBeReadWhole = ({ codeBytes }: Size): boolean => codeBytes <= READ_WHOLE_BYTES;

export function defaultBugCount({ codeBytes }: Size): number {
  const { bytesForEach, least, most } = DEFAULT_BUGS;
  return Math.min(most, Math.max(least, Math.round(codeBytes / bytesForEach)));
}
