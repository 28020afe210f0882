import { posix } from "node:path";
import { type StructuredPatch, structuredPatch } from "diff";
import { changedLines } from "../../kinds/witness/public.js";
import { patchedName } from "../../support/patch.js";

import { bytesOf, decodeText } from "../../support/text.js";

export const FULL_CONTEXT = 3;

/** A patch without what tells where it came from: folders, line numbers, line endings, and the tool that wrote it. */
export type Change = { name: string; parts: { working: string[]; buggy: string[] }[] }[];

export interface Size {
  /** How many lines were added or removed, not counting blank ones. */
  lines: number;
  hunks: number;
  files: number;
}

/** One side of a hunk as text: its unchanged lines, and those with `sign`. A parsed patch's lines are a byte view. */
function side(lines: string[], sign: string): string[] {
  const kept = lines.filter((line) => line === "" || line.startsWith(" ") || line.startsWith(sign));
  return kept.map((line) => decodeText(bytesOf(line.slice(1))).trimEnd());
}

/** `files` lead from the working code to the buggy code, or back where they are a `fix`. */
export function changeOf(files: StructuredPatch[], direction: "bug" | "fix"): Change {
  const working = direction === "bug" ? "-" : "+";
  const buggy = direction === "bug" ? "+" : "-";
  return files.map((file) => ({
    name: posix.basename(patchedName(file)),
    parts: file.hunks.map(({ lines }) => ({ working: side(lines, working), buggy: side(lines, buggy) })),
  }));
}

/** How many unchanged lines the patch has around its changes. */
export function contextOf(files: StructuredPatch[]): number {
  const before = (lines: string[]): number => lines.findIndex((line) => /^[+-]/.test(line));
  const hunks = files.flatMap((file) => file.hunks.map(({ lines }) => lines.filter((line) => !line.startsWith("\\"))));
  const margins = hunks.flatMap((lines) => [before(lines), before(lines.toReversed())]);
  return Math.min(FULL_CONTEXT, Math.max(...margins));
}

/** Every patch is compared anew, since a reversed one would have its added lines before its removed ones. */
export function hunksOf({ parts }: Change[number], context: number): { lines: string[] }[] {
  const text = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");
  return parts.flatMap(
    ({ working, buggy }) => structuredPatch("", "", text(working), text(buggy), "", "", { context }).hunks,
  );
}

export function sizeOf(change: Change): Size {
  const hunks = change.flatMap((file) => hunksOf(file, FULL_CONTEXT));
  return { lines: changedLines(hunks).length, hunks: hunks.length, files: change.length };
}

/** Writes a change as the judge sees it. */
export function render(change: Change, context: number): string {
  return change
    .flatMap((file) => [
      `--- ${file.name}`,
      `+++ ${file.name}`,
      ...hunksOf(file, context).flatMap(({ lines }) => ["@@", ...lines]),
    ])
    .join("\n");
}
