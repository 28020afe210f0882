// Turns the code without one fix into a task, with the same proof as an injected bug gets.

import type { NewTask } from "../../../../core/kind.js";
import type { Files } from "../../../../core/task.js";
import type { Project, SourceFunction } from "../../../../execution/project.js";
import { digestFiles, digestOf } from "../../../../support/hash.js";
import { changedPlaces, lineMap, makePatch } from "../../../../support/patch.js";
import type { Commit } from "../../../../targets/history/log.js";
import { footprintOf } from "../../footprint.js";
import { readClean } from "../../materials.js";
import { packAnswer, type WitnessTask } from "../../task.js";
import { bucketOf, REAL_BUG } from "../../taxonomy.js";
import { distantFiles } from "../agent/distant.js";
import { checkSize } from "../assemble.js";
import { confirm } from "../confirm.js";
import { WitnessDrop } from "../drop.js";
import { bugDigestOf } from "../duplicates.js";
import { changedFunctions, compile, type Failed, runOnBug } from "../exposure.js";
import { copiesOfClean, suspectFiles } from "../hiding.js";
import { maskOf } from "../masking.js";
import { limitsFor } from "../options.js";
import type { Setup } from "../setup.js";
import { chooseWitness, type Witness } from "../witness.js";
import { descriptionOf } from "./description.js";
import { filesThatTell } from "./giveaways.js";

/** Later code may use a name that the fix brought. That failure was never the bug. */
const MISSING_NAME = /^(NameError|ReferenceError)$/;

/** The code without a commit. */
export interface UndoneFix {
  commit: Commit;
  family: string;
  edits: Files;
}

/** Throws `WitnessDrop`. */
export async function proveFix(setup: Setup, fix: UndoneFix): Promise<NewTask<WitnessTask>> {
  const { project, options } = setup;
  const { commit, family, edits } = fix;
  const functions = [...edits].flatMap(([path, buggy]) => changedFunctions(project, path, [buggy]));
  if (functions.length === 0) throw new WitnessDrop("no-function");
  if (functions.some((index) => setup.excluded.has(index))) throw new WitnessDrop("excluded");

  const exposure = await runOnBug(setup, edits, functions, { fits: showsTheBug(project, commit) });
  const witness = await chooseWitness(setup, { family, functions }, exposure, { buckets: options.bucket });
  const fixed = await compile(setup, new Map());
  const testFile = witness.file.path;
  const toHide = [
    ...(await suspectFiles(setup, [...edits.keys()], exposure)),
    ...(staysInFunctions(project, edits) ? [] : await distantFiles(setup, { exposure, fixed })),
    ...(await copiesOfClean(setup, edits, testFile)),
    ...filesThatTell(project, commit, testFile),
  ];
  const entered = functions.filter((index) => witness.context.includes(index));
  const place = placeOf(
    project,
    edits,
    entered.flatMap((index) => project.functions[index] ?? []),
  );
  const files = [...new Set([place.file, ...edits.keys()])];
  const { testPath, mask, exposing } = await maskOf(setup, { files, ownTest: testFile, exposing: toHide });

  const clean = new Map([...edits.keys()].map((path) => [path, readClean(project, path)]));
  const secrets = packAnswer({
    bugPatch: makePatch(edits, (path) => readClean(project, path)),
    fixPatch: makePatch(clean, (path) => edits.get(path) ?? new Uint8Array()),
    test: witness.test,
    exposing,
    mask,
    context: witness.context.flatMap((index) => project.functions[index] ?? []),
  });
  const made = { task: taskOf(setup, fix, witness, { ...place, testPath }), secrets };
  checkSize(made);
  if (await setup.excludes?.(footprintOf(project, made))) throw new WitnessDrop("excluded");
  await confirm(setup, witness, { exposure, fixed }, { exposing, mask });
  return made;
}

/** Where a test file that the commit changed is still there, it must be one that fails. */
function showsTheBug({ testFiles }: Project, { changes }: Commit): (failed: Failed) => boolean {
  const own = changes.map(({ path }) => path).filter((path) => testFiles.includes(path));
  return ({ file, declaredIn, failure }) => {
    const isOwn = own.length === 0 || [file, ...declaredIn].some((path) => own.includes(path));
    return isOwn && !MISSING_NAME.test(failure.type);
  };
}

const holds = ({ line, lastLine }: SourceFunction, place: number): boolean => line <= place && place <= lastLine;

/** A change outside all functions can reach a test that enters none of the changed ones. */
function staysInFunctions(project: Project, edits: Files): boolean {
  return [...edits].every(([path, buggy]) => {
    const inFile = project.functions.filter((entry) => entry.path === path);
    return changedPlaces(readClean(project, path), buggy).every((place) => inFile.some((own) => holds(own, place)));
  });
}

/** A fix may change several functions. The innermost that the test enters stands for them all. */
function placeOf(
  project: Project,
  edits: Files,
  entered: SourceFunction[],
): Pick<WitnessTask, "file" | "function" | "line"> {
  const [shortest] = entered.toSorted((a, b) => a.lastLine - a.line - (b.lastLine - b.line));
  if (!shortest) throw new WitnessDrop("no-stable-test");
  const clean = readClean(project, shortest.path);
  const buggy = edits.get(shortest.path) ?? clean;
  const first = changedPlaces(clean, buggy).find((place) => holds(shortest, place)) ?? shortest.line;
  const lines = lineMap(clean, buggy);
  let before = Math.ceil(first) - 1;
  while (before > 0 && !lines.has(before)) before--;
  return { file: shortest.path, function: shortest.name, line: (lines.get(before) ?? 0) + 1 };
}

function digestOfBug(edits: Files): string {
  const digests = [...edits].map(([path, bytes]) => bugDigestOf(path, bytes));
  return digests.length === 1 ? String(digests[0]) : digestOf(digests).slice(0, 16);
}

function taskOf(
  { target, options }: Setup,
  { commit, family, edits }: UndoneFix,
  witness: Witness,
  place: Pick<WitnessTask, "file" | "function" | "line" | "testPath">,
): WitnessTask {
  const otherFiles = [...edits.keys()].filter((path) => path !== place.file);
  const facts = {
    kind: "witness",
    target: target.name,
    proven: true,
    bugType: REAL_BUG.name,
    category: REAL_BUG.name,
    family,
    bugDigest: digestOfBug(edits),
    depth: 0,
    operators: [],
    ...place,
    location: options.location,
    ...(otherFiles.length > 0 && { otherFiles }),
    contextLength: witness.context.length,
    bucket: bucketOf(witness.context.length),
    limits: limitsFor(options.testTime),
    fix: { commit: commit.hash, date: commit.date, description: descriptionOf(commit.message) },
  };
  return { id: `${family}-d0-${digestOf([facts, witness.file.path, digestFiles(edits)]).slice(0, 6)}`, ...facts };
}
