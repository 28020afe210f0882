import type { Remote } from "../../core/remote.js";
import { BranchmarkError } from "../../support/errors.js";
import { checkInputSizes, numbered } from "../remote.js";
import type { CrashGrade } from "./grade.js";
import { CANDIDATE_LIMITS } from "./submission.js";
import type { CrashTask, LoadedCrashTask } from "./task.js";

export const remote: Remote<CrashTask, LoadedCrashTask> = {
  pathFor: (_, index) => numbered("candidate-", index),
  check(_, files) {
    checkInputSizes(files);
    if (files.size > CANDIDATE_LIMITS.count)
      throw new BranchmarkError(`A submission can have up to ${CANDIDATE_LIMITS.count} candidates.`);
  },
  // The other fields are left out because they come from the fixed code, and a fix's name tells the bug.
  disclose(grade) {
    const { signatures, candidates, problem } = grade as CrashGrade;
    return {
      signatures,
      candidates: candidates.map(({ file, verdict, signature }) => ({ file, verdict, signature })),
      problem,
    };
  },
};
