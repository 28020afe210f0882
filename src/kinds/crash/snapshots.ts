import type { Score, SnapshotGrading } from "../../core/curve.js";
import { BranchmarkError } from "../../support/errors.js";
import type { CrashGrade } from "./grade.js";
import { MOST_SIGNATURES } from "./scorecard.js";
import { injectedCount, type LoadedCrashTask } from "./task.js";

/**
 * Candidates only accumulate, and the grader judges each by those before it. So the last grade's verdicts hold for
 * every snapshot, and nothing has to run again.
 */
export const snapshots: SnapshotGrading<LoadedCrashTask> = {
  most: 1000,
  async scoreAll({ task }, { count, hashesAt }, { grade }) {
    const fullReward = injectedCount(task) || MOST_SIGNATURES;
    const finds = (grade as CrashGrade).candidates.filter(({ verdict }) => verdict === "new");
    const scoreWith = (found: number): Score => {
      const reward = Math.min(fullReward, found);
      return { passed: reward > 0, reward, normalized: reward / fullReward };
    };
    if (scoreWith(finds.length).normalized !== grade.normalized)
      throw new BranchmarkError("The candidates' verdicts do not add up to the grade.");
    return Array.from({ length: count }, (_, index) => {
      const present = hashesAt(index);
      return scoreWith(finds.filter(({ file }) => present.has(file)).length);
    });
  },
};
