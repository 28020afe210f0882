import type { Files } from "../../../../core/task.js";
import type { Project } from "../../../../execution/project.js";
import { changedPlaces } from "../../../../support/patch.js";
import { readClean } from "../../materials.js";

/** The lines of the clean code that some fixes are about. A merge and the commit in it are one bug, and share lines. */
export class TakenLines {
  private readonly familyByLine = new Map<string, string>();

  constructor(private readonly project: Project) {}

  /** Whether another family has any of the lines that these edits change. */
  overlaps({ family, edits }: { family: string; edits: Files }): boolean {
    return this.linesOf(edits).some((line) => (this.familyByLine.get(line) ?? family) !== family);
  }

  add({ family, edits }: { family: string; edits: Files }): void {
    for (const line of this.linesOf(edits)) this.familyByLine.set(line, family);
  }

  private linesOf(edits: Files): string[] {
    return [...edits].flatMap(([path, buggy]) =>
      changedPlaces(readClean(this.project, path), buggy).map((place) => `${place} ${path}`),
    );
  }
}
