import type { TaskKind } from "../../core/kind.js";
import { coverageOf, languagesWith } from "../../languages/registry.js";
import { readableFolders } from "../materials.js";
import { meanNormalized } from "../scoring.js";
import { audit } from "./audit.js";
import { begin } from "./episode.js";
import { evidence } from "./evidence.js";
import { footprintIn, identity } from "./footprint.js";
import { givenInputs } from "./given-inputs.js";
import { grade } from "./grade.js";
import { inputsOf } from "./inputs.js";
import { maker, type ReachUnit } from "./make.js";
import type { ReachOptions } from "./mining/options.js";
import { MODES } from "./modes.js";
import { remote } from "./remote.js";
import { ANALYSIS, METRICS } from "./score.js";
import { readSubmission } from "./submission.js";
import { functionOf, ReachTask } from "./task.js";

const LONGEST_SUMMARISED_CONDITION = 50;

function summary({ function: name, branch, condition, direction, proven }: ReachTask): string {
  const text = condition.replace(/\s+/g, " ");
  const isLong = text.length > LONGEST_SUMMARISED_CONDITION;
  const shown = isLong ? `${text.slice(0, LONGEST_SUMMARISED_CONDITION - "...".length)}...` : text;
  const { file, line, column } = branch.expansions[0] ?? branch;
  return `${name} ${file}:${line}:${column} ${shown} -> ${direction}${proven ? "" : " (unproven)"}`;
}

export const reach: TaskKind<ReachTask, ReachOptions, ReachUnit> = {
  name: "reach",
  languages: languagesWith("coverage"),
  needsHarness: true,
  schema: ReachTask,
  modes: MODES,
  budget: { seconds: 1800, turns: 250, queries: 100 },
  attempts: 1,
  make: maker,
  summary,
  footprint: async ({ task }) => footprintIn(functionOf(task)),
  identity,
  async prepare({ context, target }) {
    await coverageOf(target).programMap(context);
    await readableFolders(context, target);
    await givenInputs(context, target);
  },
  begin,
  readSubmission,
  inputsOf,
  grade,
  snapshots: { most: 100 },
  remote,
  score: meanNormalized,
  rankedBy: "passRate",
  metrics: METRICS,
  analysis: ANALYSIS,
  evidence,
  audit,
};
