import type { Footprint } from "../../core/footprint.js";
import { branchKey, type FunctionSite, functionKey } from "../../execution/coverage/sites.js";
import { functionOf, type ReachTask } from "./task.js";

export const footprintIn = ({ file, name }: FunctionSite): Footprint => ({ functions: [{ file, name }], families: [] });

export const identity = ({ task }: { task: ReachTask }): string =>
  `${functionKey(functionOf(task))} ${branchKey(task.branch)} ${task.direction}`;
