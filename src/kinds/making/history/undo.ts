// Takes a commit back out of the source, and tells a fix from a new feature by what it does.
import type { Files } from "../../../core/task.js";
import { sum } from "../../../support/collections.js";
import { changedPlaces } from "../../../support/patch.js";
import { byteView } from "../../../support/text.js";
import type { History } from "../../../targets/history/history.js";
import type { Change, Commit } from "../../../targets/history/log.js";
import { essenceOf } from "../../tokens.js";
import { isChangelog, isManual } from "./documents.js";

/** A larger change is seldom the fix of one bug. */
const MOST = { files: 3, addedLines: 60, removedLines: 60 };
/** A feature must be explained to users, and a fix needs a sentence at most. */
const MOST_MANUAL_LINES = 4;

/** How comments mark something as new. */
const NEW_IN_VERSION = /\.\. versionadded::|@since\b/g;
/** The authors' own mark of a feature, in the form of Conventional Commits. */
const MARKED_AS_FEATURE = /^\W*feat(ure)?(\([^)]*\))?!?:/i;

export type UndoProblem = "conflict" | "feature" | "too-large" | "no-change";

export interface Code {
  isProduction(path: string): boolean;
  /** A production file of the source as it is now. */
  read(path: string): Uint8Array;
}

/** Returns the production files without the commit, or why it gives no bug. */
export async function undoFix(history: History, commit: Commit, code: Code): Promise<Files | UndoProblem> {
  const changes = commit.changes.filter(({ path }) => code.isProduction(path));
  if (MARKED_AS_FEATURE.test(commit.message) || changes.some(({ before }) => !before)) return "feature";
  if (changes.length > MOST.files) return "too-large";

  const edits = new Map<string, Uint8Array>();
  for (const change of changes) {
    const now = code.read(change.path);
    const versions = await versionsOf(history, change);
    const buggy = versions && (await history.takeOut(now, versions));
    if (!buggy) return "conflict";
    if (Buffer.compare(buggy, now) !== 0) edits.set(change.path, buggy);
  }
  const pairs = [...edits].map(([path, buggy]) => ({ path, buggy, fixed: code.read(path) }));
  const differs = ({ path, buggy, fixed }: (typeof pairs)[number]): boolean =>
    essenceOf(byteView(buggy), path) !== essenceOf(byteView(fixed), path);
  if (!pairs.some(differs)) return "no-change";

  const added = sum(pairs.map(({ buggy, fixed }) => linesOnlyIn(fixed, buggy)));
  const removed = sum(pairs.map(({ buggy, fixed }) => linesOnlyIn(buggy, fixed)));
  if (added > MOST.addedLines || removed > MOST.removedLines) return "too-large";
  const isNew = pairs.some(({ buggy, fixed }) => marksSomethingNew(byteView(buggy), byteView(fixed)));
  if (isNew || (await addedManualLines(history, commit)) > MOST_MANUAL_LINES) return "feature";
  return edits;
}

async function versionsOf(history: History, change: Change): Promise<{ before: Buffer; after: Buffer } | undefined> {
  const before = change.before === undefined ? Buffer.alloc(0) : await history.read(change.before);
  const after = change.after === undefined ? undefined : await history.read(change.after);
  return before && after && { before, after };
}

const linesOnlyIn = (one: Uint8Array, other: Uint8Array): number =>
  changedPlaces(one, other).filter(Number.isInteger).length;

const newMarksIn = (text: string): number => text.match(NEW_IN_VERSION)?.length ?? 0;

export const marksSomethingNew = (before: string, after: string): boolean => newMarksIn(after) > newMarksIn(before);

async function addedManualLines(history: History, { changes }: Commit): Promise<number> {
  let lines = 0;
  for (const change of changes.filter(({ path }) => isManual(path) && !isChangelog(path))) {
    const versions = await versionsOf(history, change);
    if (versions) lines += linesOnlyIn(versions.after, versions.before) - linesOnlyIn(versions.before, versions.after);
  }
  return lines;
}
