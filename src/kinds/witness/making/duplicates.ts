import { digestOf } from "../../../support/hash.js";
import { essenceOf } from "../../tokens.js";
import type { WitnessTask } from "../task.js";
import { Dropped } from "./workshop.js";

export const bugDigestOf = (path: string, buggy: string): string =>
  digestOf([path, essenceOf(buggy, path)]).slice(0, 16);

/** Keeps one bug out of two families, whoever makes it and under whichever type. */
export class Register {
  private readonly families = new Map<string | undefined, string>();

  constructor(tasks: WitnessTask[]) {
    for (const task of tasks) this.admit(task);
  }

  /** Throws `Dropped`. */
  check(family: string, path: string, buggy: string): void {
    if ((this.families.get(bugDigestOf(path, buggy)) ?? family) !== family) throw new Dropped("duplicate");
  }

  /** False if another family has the task's bug. */
  admit({ bugDigest, family }: WitnessTask): boolean {
    if (bugDigest && !this.families.has(bugDigest)) this.families.set(bugDigest, family);
    return (this.families.get(bugDigest) ?? family) === family;
  }
}
