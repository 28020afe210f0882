import { type Footprint, familyByType } from "../../core/footprint.js";
import type { Project } from "../../execution/project.js";
import { digestOf, sha256 } from "../../support/hash.js";
import { changedPlaces, patched } from "../../support/patch.js";
import { readClean } from "./materials.js";
import { answerOf, type LoadedWitnessTask } from "./task.js";

type Made = Pick<LoadedWitnessTask, "task" | "secrets">;

/** Operators move a bug into helpers with new names, so its functions are also found from what the patch changes. */
export function footprintOf(project: Project, made: Made): Footprint {
  const { file, function: name, family, bugDigest, bugType } = made.task;
  const { bugPatch, withoutDecoys = bugPatch } = answerOf(made);
  const buggy = patched(withoutDecoys, (path) => readClean(project, path));
  const changed = [...buggy].flatMap(([path, bytes]) => {
    const places = changedPlaces(readClean(project, path), bytes);
    return project.functions
      .filter((own) => own.path === path && places.some((place) => own.line <= place && place <= own.lastLine))
      .map((own) => ({ file: path, name: own.name }));
  });
  const functions = [{ file, name }, ...changed];
  return {
    functions,
    families: [family, ...(bugDigest ? [bugDigest] : []), ...functions.map((own) => familyByType(bugType, own))],
  };
}

export const identity = (made: Made): string =>
  digestOf([sha256(answerOf(made).bugPatch), made.task.testPath, made.task.location]);
