import type { Remote } from "../../core/remote.js";
import { checkInputSizes, numbered } from "../remote.js";
import { checkRoom, INPUTS, unpackSubmission } from "./submission.js";
import type { ArenaTask, Held } from "./task.js";

export const remote: Remote<ArenaTask, Held> = {
  pathFor: (_, index) => numbered(`${INPUTS}/`, index),
  check(loaded, files) {
    checkInputSizes(files);
    checkRoom(unpackSubmission(loaded, files).inputs);
  },
  disclose({ baseline, final, gains, inputs, failed, varied, timeline, findings, problem }) {
    return { baseline, final, gains, inputs, failed, varied, timeline, findings, problem };
  },
};
