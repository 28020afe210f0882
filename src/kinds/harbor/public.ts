// What code outside this folder may use of Harbor tasks. All else goes through the `TaskKind` in the registry.

// The library's types.

export type { HarborGrade } from "./grade.js";
export type { HarborTask } from "./task.js";

// An import first makes an unproven task, and then proves it by running the task's solution, which is a `Script`.
// `Folder` and `Variables` are the schemas of two fields that `task.toml` also has.

export { proveTask, type TaskParts, unprovenTask } from "./importing.js";
export { AllowedHost, type Network } from "./network/policy.js";
export type { Script } from "./script.js";
export { Folder, type LoadedHarborTask, Variables } from "./task.js";
