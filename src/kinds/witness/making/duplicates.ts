import { digestOf } from "../../../support/hash.js";
import { essenceOf } from "../../tokens.js";
import type { WitnessTask } from "../task.js";

/** Stored tasks are compared by this digest, so how it reads the buggy file must not change. */
export function bugDigestOf(path: string, buggy: Uint8Array): string {
  return digestOf([path, essenceOf(Buffer.from(buggy).toString(), path)]).slice(0, 16);
}

type BugIdentity = Pick<WitnessTask, "bugDigest" | "family">;

/** Keeps one bug out of two families, whoever makes it and under whichever type. */
export class DuplicateIndex {
  private readonly familyByBug = new Map<string, string>();

  constructor(tasks: WitnessTask[]) {
    for (const task of tasks) this.add(task);
  }

  /** Whether another family has this bug. */
  isDuplicate({ bugDigest, family }: BugIdentity): boolean {
    const owner = bugDigest === undefined ? undefined : this.familyByBug.get(bugDigest);
    return owner !== undefined && owner !== family;
  }

  add({ bugDigest, family }: BugIdentity): void {
    if (bugDigest && !this.familyByBug.has(bugDigest)) this.familyByBug.set(bugDigest, family);
  }
}
