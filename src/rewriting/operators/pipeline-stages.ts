import { mean } from "../../support/collections.js";
import type { Cut } from "../cut.js";
import { cutsOf } from "../refactor/cuts.js";
import { extractingAll, worth } from "../refactor/extract.js";
import type { Option } from "../refactor/options.js";
import { bestOverSpots } from "../refactor/ranking.js";
import { remoteness, type Spot } from "../refactor/spots.js";
import { spanOver } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { statementsAfter } from "../tree/statements.js";
import type { Operator } from "./operator.js";

const LEAST_STAGE_WORTH = -0.5;
const SCORE_PER_STAGE = 0.25;

interface Stage {
  cut: Cut;
  worth: number;
}

/** The stages that can come after this one. A statement that cannot move, such as an early return, may stay between. */
function following({ cut }: Stage, stages: Stage[]): Stage[] {
  if (cut.endsFunction) return [];
  const [next, afterNext] = statementsAfter(cut.nodes.at(-1) ?? cut.nodes[0]);
  const startingAt = (statement: Code | undefined): Stage[] => stages.filter((each) => each.cut.nodes[0] === statement);
  const adjacent = startingAt(next);
  return adjacent.length > 0 ? adjacent : startingAt(afterNext);
}

function optionFor(spot: Spot, pipeline: [Stage, ...Stage[]]): Option[] {
  const cuts = pipeline.map((stage) => stage.cut);
  const away = remoteness(spot, spanOver(pipeline[0].cut, cuts.at(-1)));
  if (away === undefined) return [];
  // The poorest stage counts as much as all of them together.
  const worths = pipeline.map((stage) => stage.worth);
  const score = (mean(worths) + Math.min(...worths)) / 2 + SCORE_PER_STAGE * pipeline.length - away;
  return [{ score, make: () => spot.draft.finish(...extractingAll(spot, cuts)) }];
}

function options(spot: Spot): Option[] {
  const stages = cutsOf(spot)
    .filter(({ form }) => form !== "value")
    .map((cut) => ({ cut, worth: worth(spot, cut) }))
    .filter((stage) => stage.worth > LEAST_STAGE_WORTH);
  const found: Option[] = [];
  for (const first of stages) {
    for (const second of following(first, stages)) {
      found.push(...optionFor(spot, [first, second]));
      for (const third of following(second, stages)) found.push(...optionFor(spot, [first, second, third]));
    }
  }
  return found;
}

/** Splits a block into two or three functions that are called in order. */
export const pipelineStages: Operator = {
  name: "pipeline-stages",
  title: "Pipeline stage split",
  candidates: (draft, job) => bestOverSpots(draft, job, options),
};
