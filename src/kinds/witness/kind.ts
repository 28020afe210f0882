import type { TaskKind } from "../../core/kind.js";
import { languagesWith } from "../../languages/registry.js";
import { readsHistory } from "../making/history/options.js";
import { meanNormalized } from "../scoring.js";
import { audit } from "./audit.js";
import { begin } from "./episode.js";
import { evidence } from "./evidence.js";
import { footprintOf, identity } from "./footprint.js";
import { grade } from "./grade.js";
import { COMMAND_LINE } from "./making/flags.js";
import { makeTasks } from "./making/make.js";
import { plan, WitnessOptions, type WitnessUnit } from "./making/options.js";
import { projectOf } from "./project.js";
import { remote } from "./remote.js";
import { ANALYSIS, METRICS } from "./score.js";
import { readSubmission } from "./submission.js";
import { WitnessTask } from "./task.js";

export const witness: TaskKind<WitnessTask, WitnessOptions, WitnessUnit> = {
  name: "witness",
  languages: languagesWith("witness"),
  needsHarness: false,
  schema: WitnessTask,
  modes: [
    { name: "no-context", description: "the buggy project, the bug's type and its file" },
    { name: "with-context", description: "the same, and the functions that an exposing test enters" },
  ],
  budget: { seconds: 1800, turns: 250, queries: 100 },
  attempts: 3,
  trialTime: 4200 / 1800,
  make: { options: WitnessOptions, commandLine: COMMAND_LINE, readsHistory, plan, perform: makeTasks },
  summary({ bugType, function: name, depth, bucket, proven, fix }) {
    const bug = fix ? `a bug in ${name}, fixed on ${fix.date}` : `${bugType} in ${name}, depth ${depth}`;
    return `${bug}, ${bucket} context${proven ? "" : " (unproven)"}`;
  },
  footprint: async (loaded) => footprintOf(await projectOf(loaded.context, loaded.target), loaded),
  identity,
  async prepare({ context, target }) {
    await projectOf(context, target);
  },
  begin,
  readSubmission,
  grade,
  remote,
  score: meanNormalized,
  rankedBy: "passRate",
  metrics: METRICS,
  analysis: ANALYSIS,
  evidence,
  audit,
};
