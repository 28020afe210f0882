// What code outside this folder may use of witness tasks. All else goes through the `TaskKind` in the registry.

// The library's types.

export type { WitnessGrade } from "./grade.js";
export type { MakeWitnessOptions } from "./making/options.js";
export type { WitnessTask } from "./task.js";

// For a format that brings its own bugs: the importer, the schema of a test's time limit, and the labels to map onto.

export { type ImportedTask, importWitnessTask } from "./importing.js";
export { TestTime } from "./making/options.js";
export { BUCKETS, BUG_TYPES, type Bucket } from "./taxonomy.js";

// For studies of the patches: a task's answer holds them, and `changedLines` counts their lines as a `Step` does.

export { changedLines } from "./steps.js";
export { answerOf, type Step } from "./task.js";
