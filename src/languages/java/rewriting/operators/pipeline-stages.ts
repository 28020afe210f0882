import type { Operator } from "../../../../rewriting/contract.js";
import { groupBy, sum } from "../../../../support/collections.js";
import type { Code } from "../refactor/code.js";
import { blocksOf, type Cut, runsOf, statementCut } from "../refactor/cuts.js";
import { extracting } from "../refactor/extract.js";
import { isWorthwhile, merit } from "../refactor/merit.js";
import { bestOf, type Option } from "../refactor/ranking.js";
import { reaches, type Spot } from "../refactor/spots.js";

const MOST_STAGES = 3;

function ofBlock(spot: Spot, block: Code): Option[] {
  const cuts = runsOf(block)
    .flatMap((run) => statementCut(spot, run) ?? [])
    .filter((cut) => isWorthwhile(spot, cut));
  const merits = new Map(cuts.map((cut) => [cut, merit(spot, cut)]));
  const byStart = groupBy(cuts, (cut) => block.parts.indexOf(cut.nodes[0]));
  /** A statement that cannot move, such as an early return, may stay between two stages. */
  const following = (cut: Cut): Cut[] => {
    const next = block.parts.indexOf(cut.nodes[0]) + cut.nodes.length;
    return byStart.get(next) ?? byStart.get(next + 1) ?? [];
  };
  const pipelines = (first: Cut, room: number): Cut[][] =>
    room === 1
      ? [[first]]
      : [[first], ...following(first).flatMap((next) => pipelines(next, room - 1).map((rest) => [first, ...rest]))];
  const worth = (stages: Cut[]): number => {
    const each = stages.map((stage) => merits.get(stage) ?? 0);
    const handsOn = stages
      .slice(1)
      .filter(({ inputs }, index) => inputs.some((input) => input === stages[index]?.output));
    return Math.min(...each) + sum(each) / 4 + handsOn.length / 2 + (block.parent === spot.method ? 1 : 0);
  };
  return cuts
    .flatMap((first) => pipelines(first, MOST_STAGES))
    .filter(
      (stages) => stages.length > 1 && reaches(spot, { start: stages[0]?.start ?? 0, end: stages.at(-1)?.end ?? 0 }),
    )
    .map((stages) => ({ score: worth(stages), make: () => spot.draft.finish(extracting(spot, stages)) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, 8);
}

function options(spot: Spot): Option[] {
  return blocksOf(spot)
    .filter((block) => reaches(spot, block))
    .flatMap((block) => ofBlock(spot, block));
}

/** Splits the steps of a method into two or three methods that it calls in order. The bug lies within them. */
export const pipelineStages: Operator = { name: "pipeline-stages", candidates: (job) => bestOf(job, options) };
