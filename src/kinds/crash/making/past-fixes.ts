// Makes tasks from the commits that fixed a crash and added its input to the tests.

import type { Edits } from "../../../execution/faults/contract.js";
import { BuildFailure } from "../../../support/errors.js";
import { nameOfCommit } from "../../../targets/fixes/bundle.js";
import type { History } from "../../../targets/history/history.js";
import type { Change, Commit } from "../../../targets/history/log.js";
import { MAX_INPUT_BYTES } from "../../../targets/inputs.js";
import { catchDrop } from "../../making/drop.js";
import { pastCommits } from "../../making/history/commits.js";
import { isInTestFolder, isManual } from "../../making/history/documents.js";
import { undoFix } from "../../making/history/undo.js";
import { subjectOf } from "../../subjects.js";
import { ofKnown } from "../footprint.js";
import type { Versions } from "../task.js";
import { isCode, isSample } from "../view.js";
import { CrashDrop } from "./drop.js";
import { withProof } from "./proof.js";
import type { MakingState } from "./state.js";

/** A commit that adds more inputs is an import of a corpus. */
const MOST_INPUTS = 50;

const isProduction = (path: string): boolean => isCode(path) && !isInTestFolder(path);

const holdsInput = ({ path, after }: Change): boolean =>
  after !== undefined && !isCode(path) && (isSample(path) || isInTestFolder(path));

/** `fixed` is the source with all the fixes that its target lists. Returns what falls short. */
export async function makeFromPastFixes(state: MakingState, fixed: Edits): Promise<string[]> {
  const { history, commits, shortfalls } = await pastCommits(state.job, {
    since: state.options.since,
    description: "changed both the code and an input among the tests",
    couldBeFix: ({ changes }) => changes.some(({ path }) => isProduction(path)) && changes.some(holdsInput),
  });
  for (const commit of commits) {
    if (state.isFull) break;
    const result = state.journal.resultOf(commit.hash);
    // An exclusion may have been lifted.
    if (result !== undefined && result !== "excluded") continue;
    const drop = await catchDrop(CrashDrop, makeWithout(state, history, commit, fixed));
    if (drop) await state.drop([commit.hash], drop);
  }
  return state.isFull ? [] : shortfalls(state.tasks.length);
}

/** Throws `CrashDrop`. */
async function makeWithout(state: MakingState, history: History, commit: Commit, fixed: Edits): Promise<void> {
  const { context, target, excludes } = state.job;
  const read = state.source.reader(fixed);
  const edits = await undoFix(history, commit, { isProduction, read });
  if (typeof edits === "string") throw new CrashDrop(edits);
  const name = nameOfCommit(commit.hash);
  const versions: Versions = { buggy: state.source.changed(fixed, edits), fixed: [{ name, edits: fixed }] };
  if (await state.isMade(versions)) throw new CrashDrop("duplicate");
  if (excludes && (await excludes(await ofKnown(target, state.source, versions)))) throw new CrashDrop("excluded");

  const changedPaths = commit.changes.map(({ path }) => path);
  const telling = changedPaths.filter((path) => isInTestFolder(path) || isSample(path) || isManual(path)).map(read);
  try {
    await withProof(context, target, versions, async (proof) => {
      for (const input of await inputsOf(history, commit)) await proof.consider(input);
      if (proof.references.size === 0) throw new CrashDrop("no-reference");
      if (await proof.whyTooEasy("empty")) throw new CrashDrop("too-easy");
      const facts = { origin: "history", fix: { commit: commit.hash, date: commit.date } } as const;
      await state.keep([commit.hash], facts, versions, proof, telling);
    });
  } catch (error) {
    // The fixed code is built too. If that is what fails, every commit would be dropped and its error never shown.
    if (error instanceof BuildFailure) await subjectOf(context, target, fixed);
    throw error instanceof BuildFailure ? new CrashDrop("does-not-build") : error;
  }
}

async function inputsOf(history: History, { changes }: Commit): Promise<Uint8Array[]> {
  const inputs: Uint8Array[] = [];
  for (const { after = "" } of changes.filter(holdsInput).slice(0, MOST_INPUTS)) {
    const bytes = await history.read(after);
    if (bytes && bytes.length <= MAX_INPUT_BYTES) inputs.push(bytes);
  }
  return inputs;
}
