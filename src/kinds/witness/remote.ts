import type { Remote } from "../../core/remote.js";
import { checkSubmitted } from "./submission.js";
import type { LoadedWitnessTask, WitnessTask } from "./task.js";

/** The problems of these outcomes may be disclosed: either no test has run, or the words are our own. */
const WITH_OWN_WORDS = ["no-test", "forbidden-edit"];

export const remote: Remote<WitnessTask, LoadedWitnessTask> = {
  pathFor: ({ testPath }) => testPath,
  check: (_, files) => checkSubmitted(files),
  // Other problems are left out, since a graded test runs beside the fixed code and can put that into any message.
  disclose: ({ outcome, lenient, problem }) => ({ lenient, ...(WITH_OWN_WORDS.includes(outcome) && { problem }) }),
};
