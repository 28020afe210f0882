// What code outside this folder may use of witness tasks. All else goes through the `TaskKind` in the registry.

// The library's types.

export type { WitnessGrade } from "./grade.js";
export type { MakeWitnessOptions } from "./making/options.js";
export type { WitnessTask } from "./task.js";

// For importing another benchmark's bugs, such as WitnessGym's. An imported bug gets one of our `BUG_TYPES`,
// and one of the `BUCKETS`, which group tasks by how many functions their test enters.

export { type ImportedTask, importWitnessTask } from "./importing.js";
export { TestTime } from "./making/options.js";
export { BUCKETS, BUG_TYPES, type Bucket } from "./taxonomy.js";

// For `doctor`.

export { runOwnTests } from "./making/own-tests.js";

// For `src/studies/`, which measures patches. `answerOf` reads a task's hidden answer.
// That has a `Step` for each edit that made the task, with the size of its patch as `changedLines` counts it.

export { changedLines } from "./steps.js";
export { answerOf, type Step } from "./task.js";
