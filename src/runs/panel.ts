import type { Panel } from "../core/panel.js";
import type { Task } from "../core/task.js";
import { Contestant, contestantKey, contestantName, type Trial } from "../core/trial.js";
import { kindNamed } from "../kinds/registry.js";
import { groupBy } from "../support/collections.js";
import { plural } from "../support/text.js";
import type { SuiteTrials } from "./suite-trials.js";

/** The oracle always finds the answer and nop never does, so neither says how hard a task is. */
const NOT_MEMBERS = ["oracle", "nop"];

interface Member {
  contestant: Contestant;
  /** Its graded trials, by task id. */
  graded: Map<string, (Trial & { status: "graded" })[]>;
}

/** Works out the difficulty of `tasks`, whose kinds weight their scores by it, or says why the runs are no panel. */
export function formPanel(tasks: Task[], { trials, ofOtherSuites }: SuiteTrials): Panel | { obstacle: string } {
  if (ofOtherSuites[0]) return { obstacle: `${ofOtherSuites[0]} is a run of another suite.` };
  const members = membersOf(trials);
  if (members.length === 0)
    return { obstacle: `These runs have no contestant for a panel. ${NOT_MEMBERS.join(" and ")} do not count.` };
  for (const { contestant, graded } of members) {
    const missing = tasks.filter(({ id, kind }) => kind === contestant.kind && !graded.has(id));
    if (missing[0]) {
      const lack = `${plural(missing.length, "task")}, such as ${missing[0].id}`;
      return { obstacle: `${contestantName(contestant)} has no grade for ${lack}.` };
    }
  }
  const difficulty = tasks.map(({ id, kind }) => {
    const grades = members
      .filter(({ contestant }) => contestant.kind === kind)
      .map(({ graded }) => graded.get(id)?.map(({ grade }) => grade) ?? []);
    return [id, kindNamed(kind).difficulty?.(grades) ?? 1] as const;
  });
  return { members: members.map(({ contestant }) => contestant), difficulty: Object.fromEntries(difficulty) };
}

function membersOf(trials: Trial[]): Member[] {
  const counted = trials.filter(({ agent, kind }) => !NOT_MEMBERS.includes(agent) && kindNamed(kind).difficulty);
  const byContestant = groupBy(counted, contestantKey);
  return [...byContestant.values()].map((ofContestant) => {
    const graded = ofContestant.filter((trial) => trial.status === "graded");
    return { contestant: Contestant.parse(ofContestant[0]), graded: groupBy(graded, ({ task }) => task) };
  });
}
