import type { Contrast } from "../../core/analysis.js";
import { groupBy } from "../../support/collections.js";
import type { BoardData } from "../dataset.js";
import { facetOf, facetsOf } from "../selection.js";
import { type Difference, differenceOf, type Pair, type Player, pairsOf, readingOf } from "./figures.js";
import { allBut, namesOf, POOLED } from "./groups.js";

/** Pairs grow with the square of the contestants, so each meets only this many of those below it. */
export const MOST_RIVALS = 40;

export interface Comparison {
  /** The first is the higher on the leaderboard. */
  contestants: [string, string];
  neighbours: boolean;
  /** In the figure that ranks. Null where they share no graded task. */
  difference: Difference | null;
}

/** `players` are in the order of the leaderboard. */
export function comparisonsOf({ kind }: BoardData, players: Player[]): Comparison[] {
  const reading = readingOf(kind, kind.rankedBy);
  const graded = players.filter(({ cells }) => cells.size > 0);
  return graded.flatMap((first, index) =>
    graded.slice(index + 1, index + 1 + MOST_RIVALS).map((second, distance) => ({
      contestants: [first.entry.name, second.entry.name],
      neighbours: distance === 0,
      difference: differenceOf(pairsOf(first, second), reading),
    })),
  );
}

export interface Gain extends Contrast {
  name: string;
  contestants: string[];
  /** By measure. The first side is the mode `to`. */
  differences: Record<string, Difference | null>;
  /** In the figure that ranks. */
  byFacet: { by: string; value: string; difference: Difference | null }[];
}

interface Couple {
  name: string;
  players: Player[];
  pairs: Pair[];
}

/** A contestant's partner is itself in the other mode: of its own run, or else of the only run that has it. */
function couplesOf(players: Player[], { from, to }: Contrast): Couple[] {
  const selves = groupBy(players, ({ entry }) => allBut(entry, "mode"));
  return players.flatMap((player) => {
    const { agent, model, effort, mode, run, runName } = player.entry;
    const own = selves.get(allBut(player.entry, "mode")) ?? [];
    const others = own.filter(({ entry }) => entry.mode === from);
    const partner = others.length === 1 ? others[0] : others.find(({ entry }) => entry.run === run);
    if (mode !== to || !partner) return [];
    const repeated = own.filter(({ entry }) => entry.mode === to).length > 1;
    const name = [agent, model, effort, repeated && `in ${runName}`].filter(Boolean).join(" ");
    return [{ name, players: [player, partner], pairs: pairsOf(player, partner) }];
  });
}

export function gainsOf(board: BoardData, players: Player[]): Gain[] {
  const { kind } = board;
  const headline = readingOf(kind, kind.rankedBy);
  const facets = facetsOf(board).filter(({ values }) => values.length > 1);
  const keys = kind.measures.filter(({ unit }) => unit !== "number").map(({ key }) => key);
  return kind.contrasts.flatMap((contrast) => {
    const couples = couplesOf(players, contrast).filter(({ pairs }) => pairs.length > 0);
    const models = couples.filter((couple) => !couple.players[0]?.entry.baseline);
    if (models.length > 1)
      couples.push({
        name: POOLED,
        players: models.flatMap((couple) => couple.players),
        pairs: models.flatMap(({ pairs }) => pairs),
      });
    return couples.map(({ name, players: own, pairs }) => {
      // A measure that some trials do not bear on has no pairs for those, and would differ from the leaderboard's.
      const whole = keys.filter((key) => {
        const { of } = readingOf(kind, key);
        return pairs.every((pair) => pair.every(({ results }) => results.every((result) => of(result) !== null)));
      });
      return {
        ...contrast,
        name,
        contestants: namesOf(own),
        differences: Object.fromEntries(whole.map((key) => [key, differenceOf(pairs, readingOf(kind, key))])),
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
