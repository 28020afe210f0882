// What a suite has of each bug type. Types that the user names get equal parts, and the rules here are for the default.
import type { WitnessTask } from "../task.js";
import { BUG_TYPES } from "../taxonomy.js";
import type { BugRun } from "./exposure.js";
import type { Entry } from "./journal.js";
import type { WitnessOptions } from "./options.js";
import type { Trace } from "./trace.js";

/** At most one task in this many is about equality and hashing. */
const TASKS_PER_EQUALITY_TASK = 10;
/** For each task, this many bugs may be passed over for being exposed by most tests. That bounds the time it costs. */
const PASSED_OVER_PER_TASK = 2;

/** Why a bug is passed over. It may still be taken when its type has no other. */
export const COMMON = "common";

const builtIn = (name: string): (typeof BUG_TYPES)[number] | undefined => BUG_TYPES.find((type) => type.name === name);

const isOfEquality = (name: string): boolean => builtIn(name)?.isOfEquality === true;

export const weightOf = (name: string, { bugTypesNamed }: WitnessOptions): number =>
  bugTypesNamed ? 1 : (builtIn(name)?.weight ?? 1);

/** `planned` has a bug type for each task of the round. Those may all be dropped, so they make no room. */
export function hasRoomFor(
  bugTypes: string[],
  planned: string[],
  tasks: WitnessTask[],
  options: WitnessOptions,
): boolean {
  if (options.bugTypesNamed || !bugTypes.some(isOfEquality)) return true;
  const added = [...planned, ...bugTypes].filter(isOfEquality).length;
  const made = tasks.filter(({ bugType }) => isOfEquality(bugType)).length;
  return (made + added) * TASKS_PER_EQUALITY_TASK <= tasks.length + added;
}

/** Whether the next try may be passed over if most tests expose its bug. */
export function wantsRareBug(tasks: WitnessTask[], tried: Entry[], options: WitnessOptions): boolean {
  if (options.bugTypesNamed || options.easy) return false;
  const passedOver = tried.filter(({ result }) => result === COMMON).length;
  return passedOver < PASSED_OVER_PER_TASK * (tasks.length + 1);
}

/** Whether more than half of the tests that enter the bug's function fail. Nearly any call would then show it. */
export function isCommon(trace: Trace, bugFunction: number, { failures }: BugRun): boolean {
  return 2 * failures.length > trace.testsEntering(bugFunction);
}
