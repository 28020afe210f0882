import type { TaskKind } from "../../core/kind.js";
import { languagesWith } from "../../languages/registry.js";
import { readsHistory } from "../making/history/options.js";
import { subjectOf } from "../subjects.js";
import { WITH_FUZZER } from "../workspace.js";
import { audit } from "./audit.js";
import { begin } from "./episode.js";
import { evidence } from "./evidence.js";
import { footprint, identity } from "./footprint.js";
import { grade } from "./grade.js";
import { COMMAND_LINE } from "./making/flags.js";
import { makeTasks } from "./making/make.js";
import { CrashOptions, plan } from "./making/options.js";
import { remote } from "./remote.js";
import { ANALYSIS, difficulty, METRICS, score } from "./score.js";
import { snapshots } from "./snapshots.js";
import { readSubmission } from "./submission.js";
import { summary } from "./summary.js";
import { CrashTask, targetOf, versionsOf } from "./task.js";

export const crash: TaskKind<CrashTask, CrashOptions, CrashOptions> = {
  name: "crash",
  languages: languagesWith("faults"),
  needsHarness: true,
  schema: CrashTask,
  taskVersion: 2,
  modes: [
    { name: "source", description: "a shell, the source, and a tool that runs candidates" },
    { name: WITH_FUZZER, description: "the same, and the target built as a fuzzer" },
  ],
  budget: { seconds: 1800, turns: 100, queries: 500 },
  attempts: 1,
  make: { options: CrashOptions, commandLine: COMMAND_LINE, readsHistory, plan, perform: makeTasks },
  summary,
  footprint,
  identity,
  async prepare(loaded) {
    const { buggy, fixed, switched } = await versionsOf(loaded);
    const steps = fixed.map(({ edits }) => edits);
    // The switches tell the faults apart, so the versions between are seldom needed.
    const needed = switched ? [buggy, ...steps.slice(-1), switched] : [buggy, ...steps];
    for (const edits of needed) await subjectOf(loaded.context, targetOf(loaded), edits);
  },
  begin,
  readSubmission,
  inputsOf: async (_, files) => [...files.values()],
  grade,
  snapshots,
  remote,
  score,
  difficulty,
  rankedBy: "score",
  metrics: METRICS,
  analysis: ANALYSIS,
  evidence,
  audit,
};
