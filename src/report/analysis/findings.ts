import { countBy, groupBy } from "../../support/collections.js";
import type { BoardData, FindingInfo } from "../dataset.js";
import type { GradedContestant } from "./figures.js";
import { type Group, groupOfOne, namesOf } from "./groups.js";

/** Distinct defects, after people's decisions. One that several trials came upon counts once. */
export interface FindingCount {
  name: string;
  contestants: string[];
  confirmed: number;
  /** Confirmed, and found by nobody else. */
  unique: number;
  unconfirmed: number;
  rejected: number;
  confirmedByProgram: Record<string, number>;
}

/** Only a person rejects a finding, and that outweighs what execution showed in another run. */
function combinedStatus(reports: FindingInfo[]): FindingInfo["status"] {
  if (reports.some(({ status }) => status === "rejected")) return "rejected";
  return reports.some(({ status }) => status === "confirmed") ? "confirmed" : "unconfirmed";
}

/** Counts the findings for each contestant, for each model that is in several, and for all together. */
export function findingsOf({ kind, findings }: BoardData, contestants: GradedContestant[]): FindingCount[] {
  if (!kind.hasFindings) return [];
  const owners = new Map(
    contestants.flatMap((contestant) =>
      contestant.entry.trials.map(({ id }) => [`${contestant.entry.runName}/${id}`, contestant]),
    ),
  );
  const findersOf = ({ runName, trials }: FindingInfo): GradedContestant[] =>
    trials.flatMap((id) => owners.get(`${runName}/${id}`) ?? []);
  const defects = [...groupBy(findings, ({ id }) => id).values()].map((reports) => ({
    program: reports[0].program,
    status: combinedStatus(reports),
    finders: reports.flatMap(findersOf),
  }));
  const models = [...groupBy(contestants, ({ entry }) => entry.model)]
    .filter(([model, members]) => model !== null && members.length > 1)
    .map(([model, members]): Group => ({ name: `All of ${model}`, contestants: members }));
  return [...contestants.map(groupOfOne), ...models, { name: "Overall", contestants }].map((group) => {
    const members = new Set(group.contestants);
    const found = defects.filter(({ finders }) => finders.some((finder) => members.has(finder)));
    const confirmed = found.filter(({ status }) => status === "confirmed");
    return {
      name: group.name,
      contestants: namesOf(group.contestants),
      confirmed: confirmed.length,
      unique: confirmed.filter(({ finders }) => finders.every((finder) => members.has(finder))).length,
      unconfirmed: found.filter(({ status }) => status === "unconfirmed").length,
      rejected: found.filter(({ status }) => status === "rejected").length,
      confirmedByProgram: countBy(confirmed, ({ program }) => program),
    };
  });
}
