import type { Remote } from "../../core/remote.js";
import { checkInputSizes, numbered } from "../remote.js";
import { checkQuota, INPUTS, unpackSubmission } from "./submission.js";
import type { ArenaTask, LoadedArenaTask } from "./task.js";

export const remote: Remote<ArenaTask, LoadedArenaTask> = {
  pathFor: (_, index) => numbered(`${INPUTS}/`, index),
  check(loaded, files) {
    checkInputSizes(files);
    checkQuota(unpackSubmission(loaded, files).inputs);
  },
  disclose({ baseline, final, gains, inputs, failed, varied, timeline, findings, problem }) {
    return { baseline, final, gains, inputs, failed, varied, timeline, findings, problem };
  },
};
