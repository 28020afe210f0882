// What code outside this folder may use of crash tasks. All else goes through the `TaskKind` in the registry.

// The library's types.

export type { CrashGrade } from "./grade.js";
export type { MakeCrashOptions } from "./making/options.js";
export type { CrashTask } from "./task.js";

// For a format that brings a target with its bugs already in it.

export { importCrashTask } from "./importing.js";
