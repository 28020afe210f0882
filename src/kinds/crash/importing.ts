import type { Context } from "../../core/context.js";
import type { NewTask } from "../../core/kind.js";
import type { Target } from "../../core/target.js";
import { BranchmarkError } from "../../support/errors.js";
import { makeTasks } from "./making/make.js";
import { CrashOptions } from "./making/options.js";

interface KnownCrashes {
  /** The paths of inputs that crash the target. */
  references: string[];
  /** How long to fuzz for a reference where none is given. */
  fuzzSeconds: number;
}

/** Returns the task that `make crash --from given` would make, with all its checks, or throws why there is none. */
export function importCrashTask(context: Context, target: Target, known: KnownCrashes): Promise<NewTask> {
  const { references, fuzzSeconds } = known;
  const options = { ...CrashOptions.parse({ from: ["given"], references }), time: fuzzSeconds };
  return context.cache.withScratch(async (workDir) => {
    const made: NewTask[] = [];
    const { shortfalls } = await makeTasks(options, {
      context,
      target,
      workDir,
      existing: async () => [],
      loadExisting: async () => [],
      jobs: () => 1,
      async add(tasks) {
        made.push(...tasks);
      },
    });
    const [task] = made;
    if (!task) throw new BranchmarkError(shortfalls.join(" "));
    return task;
  });
}
