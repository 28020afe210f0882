// What code outside this folder may use of reach tasks. All else goes through the `TaskKind` in the registry.

// The library's types. `ReachTask` is also the schema, for a format that exports tasks.

export type { ReachGrade } from "./grade.js";
export type { MakeReachOptions } from "./mining/options.js";
export { ReachTask } from "./task.js";

// For a format that names branches: a goal is one direction of one branch, and the importer makes a task of it.

export { type GoalImporter, withGoalImporter } from "./importing.js";
export { type Goal, taskIdOf } from "./mining/candidates.js";
