// What a suite has of each bug type. Types that the user names get equal parts, and the rules here are for the default.
import type { BugType } from "../../../rewriting/bugs/bug-type.js";
import type { Site } from "../../../rewriting/contract.js";
import type { WitnessTask } from "../task.js";
import { BUG_TYPES } from "../taxonomy.js";
import type { Entry } from "./journal.js";
import type { WitnessOptions } from "./options.js";
import type { Trace } from "./trace.js";

/** At most one task in this many is about equality and hashing. */
const TASKS_PER_EQUALITY_TASK = 10;
/** For each task, this many bugs may be passed over for being exposed by many tests. That bounds the time it costs. */
const PASSED_OVER_PER_TASK = 4;
/** The first rounds have few tasks to count on, so they may pass over as many bugs as this many tasks would allow. */
const HEAD_START_TASKS = 5;
/** A real bug passed every test but those that came with its fix, though other tests ran the same function. */
const RARE = { mostFailures: 2, testsPerFailure: 3 };

/** Why a bug is passed over. It may still be taken when no type has another. */
export const COMMON = "common";

const builtIn = (name: string): (typeof BUG_TYPES)[number] | undefined => BUG_TYPES.find((type) => type.name === name);

const isOfEquality = (name: string): boolean => builtIn(name)?.isOfEquality === true;

export const weightOf = (name: string, { bugTypesNamed }: WitnessOptions): number =>
  bugTypesNamed ? 1 : (builtIn(name)?.weight ?? 1);

/** One generic check exposes any bug in `equals`, so only the types that are kept to their tenth may go there. */
export const takesSite = (bugType: BugType, site: Site, { bugTypesNamed }: WitnessOptions): boolean =>
  bugTypesNamed || !site.isInEquality || bugType.isOfEquality === true;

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

export const prefersRareBugs = ({ bugTypesNamed, easy }: WitnessOptions): boolean => !bugTypesNamed && !easy;

/** Whether the next try may be passed over if many tests expose its bug. */
export function wantsRareBug(tasks: WitnessTask[], tried: Entry[], options: WitnessOptions): boolean {
  if (!prefersRareBugs(options)) return false;
  const passedOver = tried.filter(({ result }) => result === COMMON).length;
  return passedOver < PASSED_OVER_PER_TASK * (tasks.length + HEAD_START_TASKS);
}

/** Whether so many tests fail that the code would not have been released with this bug. */
export function isCommon(trace: Trace, bugFunction: number, failures: number): boolean {
  return failures > RARE.mostFailures || failures * RARE.testsPerFailure > trace.testsEntering(bugFunction);
}
