// What code outside this folder may use of hunts: the library's types.

export type { HuntGrade } from "./grade.js";
export type { MakeHuntOptions } from "./making/options.js";
export type { HuntTask } from "./task.js";
