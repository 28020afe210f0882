import type { LoadedTask } from "../../core/kind.js";
import type { Remote } from "../../core/remote.js";
import { checkInputSizes } from "../remote.js";
import { INPUT_FILE } from "./submission.js";
import type { ReachTask } from "./task.js";

export const remote: Remote<ReachTask, LoadedTask> = {
  pathFor: () => INPUT_FILE,
  check: (_, files) => checkInputSizes(files),
  // `entered` and `of` are left out, since they describe the reference's call stack.
  disclose: ({ ended, problem }) => ({ ended, problem }),
};
