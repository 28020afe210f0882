import { type CrashTask, injectionsOf } from "./task.js";

function bugsOf(task: CrashTask): string {
  if (task.origin === "given") return "as given";
  if (task.fix) return `without ${task.fixes}, of ${task.fix.date}`;
  if (task.origin === "fixes") return `without ${task.fixes}`;
  const injections = injectionsOf(task);
  const [first] = injections;
  const what = first && injections.length === 1 ? `${first.type} in ${first.function}` : `${task.fixes.length} faults`;
  return task.easy ? `${what}, easy` : what;
}

export const summary = (task: CrashTask): string =>
  `${bugsOf(task)}: ${task.proven ? task.faults.join(", ") : "unproven"}`;
