import type { Grade } from "../../core/task.js";

export type ArenaGrade = Grade;
