import { groupBy } from "../../support/collections.js";
import type { Entry } from "../dataset.js";
import { fieldOf } from "../selection.js";
import type { GradedContestant } from "./figures.js";

export const POOLED = "All models";

/** One contestant, or several taken together. */
export interface Group {
  name: string;
  contestants: GradedContestant[];
}

export const namesOf = (contestants: GradedContestant[]): string[] => contestants.map(({ entry }) => entry.name);

export const groupOfOne = (contestant: GradedContestant): Group => ({
  name: contestant.entry.name,
  contestants: [contestant],
});

/** One pool for each mode that has several contestants, not counting baselines. */
export function poolsOf(contestants: GradedContestant[]): Group[] {
  const agents = contestants.filter(({ entry }) => !entry.baseline);
  const byMode = groupBy(agents, ({ entry }) => entry.mode);
  return [...byMode]
    .filter(([, members]) => members.length > 1)
    .map(([mode, members]) => ({ name: byMode.size > 1 ? `${POOLED} (${mode})` : POOLED, contestants: members }));
}

/** A key that is equal for two contestants that differ in nothing but `factor`. */
export const keyIgnoring = (entry: Entry, factor: string): string =>
  JSON.stringify(["agent", "model", "effort", "mode"].map((key) => (key === factor ? "" : fieldOf(entry, key))));
