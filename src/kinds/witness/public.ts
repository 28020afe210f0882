// What code outside this folder may use of witness tasks. All else goes through the `TaskKind` in the registry.

// The library's types.

export type { WitnessGrade } from "./grade.js";
export type { MakeWitnessOptions } from "./making/options.js";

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

// For hunts, whose bugs are made, given and judged as those of witness tasks are.

export { cheatsOnBug } from "./cheats.js";
export { judgeInTime } from "./deadline.js";
export { fixExhibit } from "./evidence.js";
export { footprintOf, identity as identityOf } from "./footprint.js";
export { whyNotStaged } from "./grade.js";
export { hiddenTests } from "./hidden.js";
export { changedFunctions } from "./making/exposure.js";
export { COMMAND_LINE as WITNESS_COMMAND_LINE } from "./making/flags.js";
export { makeTasks as makeWitnessTasks } from "./making/make.js";
export { plan as planWitness, WitnessOptions } from "./making/options.js";
export { type Given, readClean, referenceOf } from "./materials.js";
export { projectOf } from "./project.js";
export { type Failure, readRun } from "./reading.js";
export { requireWorkingBug } from "./reference.js";
export { canBeSubmitted, checkSubmitted, readFolder, testFilesAmong } from "./submission.js";
export { ownTestOf, WitnessTask } from "./task.js";
export { openWorkspace, runForAgent } from "./workspace.js";
