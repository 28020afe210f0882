// What code outside this folder may use of arena tasks. All else goes through the `TaskKind` in the registry.

// The library's types.
export type { ArenaGrade } from "./grade.js";
export type { MakeArenaOptions } from "./making/options.js";
export type { ArenaTask } from "./task.js";
