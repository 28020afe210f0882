import { countBy } from "../../support/collections.js";
import { shuffled } from "../../support/random.js";
import { linked } from "./linked.js";
import type { Marks } from "./marks.js";

export const LEVELS = ["program", "function", "family"] as const;
export type Level = (typeof LEVELS)[number];

export interface Marked extends Marks {
  id: string;
  kind: string;
}

/**
 * The sets of tasks that must stay on one side of a split. The levels go from coarse to fine: tasks that stay together
 * at one level also do at each level before it.
 */
export function groupsOf<T extends Marks>(tasks: T[], by: Level): T[][] {
  const wholePrograms = new Set(tasks.filter(({ whole }) => whole).map(({ program }) => program));
  return linked(tasks, ({ program, functions, families }) => {
    const marks = [...families];
    if (by === "program" || wholePrograms.has(program)) marks.push(`program ${program}`);
    // A task without a bug has no family, so its functions count at every level.
    if (by !== "family" || families.length === 0) marks.push(...functions);
    return marks;
  });
}

/**
 * The ids for the test part, from two groups or more. In a seeded order, it takes each group that brings the kinds closer
 * to their share. Neither part is left empty.
 */
export function testPart(groups: Marked[][], share: number, seed: number): Set<string> {
  const totals = countBy(groups.flat(), ({ kind }) => kind);
  const lowestId = (group: Marked[]): string => group.map(({ id }) => id).sort()[0] ?? "";
  const order = shuffled(groups, seed, lowestId);
  // How many tasks of each kind have been chosen.
  const counts = new Map<string, number>();
  // How much taking the group would add to the squared distance from each kind's share. Below 0 is an improvement.
  const costOf = (group: Marked[]): number => {
    let cost = 0;
    for (const [kind, size] of Object.entries(countBy(group, (task) => task.kind))) {
      const total = totals[kind] ?? size;
      const excess = (counts.get(kind) ?? 0) - share * total;
      cost += ((excess + size) ** 2 - excess ** 2) / total;
    }
    return cost;
  };
  const chosen: Marked[][] = [];
  for (const group of order) {
    if (costOf(group) >= 0 || chosen.length === groups.length - 1) continue;
    chosen.push(group);
    for (const { kind } of group) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  if (chosen.length === 0) {
    const cheapest = order.reduce((best, next) => (costOf(next) < costOf(best) ? next : best));
    chosen.push(cheapest);
  }
  return new Set(chosen.flat().map(({ id }) => id));
}
