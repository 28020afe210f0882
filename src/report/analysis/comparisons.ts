import type { Contrast } from "../../core/analysis.js";
import { groupBy } from "../../support/collections.js";
import type { BoardData } from "../dataset.js";
import { facetOf, facetsOf } from "../selection.js";
import { type Difference, differenceOf, type GradedContestant, type Pair, pairsOf, readerOf } from "./figures.js";
import { keyIgnoring, namesOf, POOLED } from "./groups.js";

/** Pairs grow with the square of the contestants, so each is compared with only this many of those below it. */
export const MAX_COMPARED = 40;

export interface Comparison {
  /** The first is the higher on the leaderboard. */
  contestants: [string, string];
  neighbours: boolean;
  /** The difference in the figure that ranks. Null where they share no graded task. */
  difference: Difference | null;
}

/** `contestants` are in the order of the leaderboard. */
export function comparisonsOf({ kind }: BoardData, contestants: GradedContestant[]): Comparison[] {
  const reader = readerOf(kind, kind.rankedBy);
  const graded = contestants.filter(({ cells }) => cells.size > 0);
  return graded.flatMap((first, index) =>
    graded.slice(index + 1, index + 1 + MAX_COMPARED).map((second, distance) => ({
      contestants: [first.entry.name, second.entry.name],
      neighbours: distance === 0,
      difference: differenceOf(pairsOf(first, second), reader),
    })),
  );
}

/** What a contestant gains in one mode over another, such as with feedback over without. */
export interface Gain extends Contrast {
  name: string;
  contestants: string[];
  /** By measure. The first side is the mode `to`. */
  differences: Record<string, Difference | null>;
  /** The gain in the figure that ranks, for each value of each facet. */
  byFacet: { by: string; value: string; difference: Difference | null }[];
}

interface ModePair {
  name: string;
  contestants: GradedContestant[];
  pairs: Pair[];
}

/** Pairs each contestant in the mode `to` with itself in the mode `from`: from its own run, or the only run that has it. */
function modePairsOf(contestants: GradedContestant[], { from, to }: Contrast): ModePair[] {
  const byIdentity = groupBy(contestants, ({ entry }) => keyIgnoring(entry, "mode"));
  return contestants.flatMap((contestant) => {
    const { agent, model, effort, mode, run, runName } = contestant.entry;
    if (mode !== to) return [];
    const inAllModes = byIdentity.get(keyIgnoring(contestant.entry, "mode")) ?? [];
    const candidates = inAllModes.filter(({ entry }) => entry.mode === from);
    const partner = candidates.length === 1 ? candidates[0] : candidates.find(({ entry }) => entry.run === run);
    if (!partner) return [];
    const isRepeated = inAllModes.filter(({ entry }) => entry.mode === to).length > 1;
    const name = [agent, model, effort, isRepeated && `in ${runName}`].filter(Boolean).join(" ");
    return [{ name, contestants: [contestant, partner], pairs: pairsOf(contestant, partner) }];
  });
}

export function gainsOf(board: BoardData, contestants: GradedContestant[]): Gain[] {
  const { kind } = board;
  const headline = readerOf(kind, kind.rankedBy);
  const facets = facetsOf(board).filter(({ values }) => values.length > 1);
  const keys = kind.measures.filter(({ unit }) => unit !== "number").map(({ key }) => key);
  return kind.contrasts.flatMap((contrast) => {
    const modePairs = modePairsOf(contestants, contrast).filter(({ pairs }) => pairs.length > 0);
    const models = modePairs.filter((modePair) => !modePair.contestants[0]?.entry.baseline);
    if (models.length > 1)
      modePairs.push({
        name: POOLED,
        contestants: models.flatMap((modePair) => modePair.contestants),
        pairs: models.flatMap(({ pairs }) => pairs),
      });
    return modePairs.map(({ name, contestants: members, pairs }) => {
      // A measure that some trials do not bear on has no pairs for those, and would differ from the leaderboard's.
      const results = pairs.flat().flatMap((cell) => cell.results);
      const complete = keys.filter((key) => {
        const reader = readerOf(kind, key);
        return results.every((result) => reader.of(result) !== null);
      });
      return {
        ...contrast,
        name,
        contestants: namesOf(members),
        differences: Object.fromEntries(complete.map((key) => [key, differenceOf(pairs, readerOf(kind, key))])),
        byFacet: facets.flatMap(({ key, values }) => {
          const divided = groupBy(pairs, ([{ task }]) => facetOf(task, key));
          return values.map((value) => ({
            by: key,
            value,
            difference: differenceOf(divided.get(value) ?? [], headline),
          }));
        }),
      };
    });
  });
}
