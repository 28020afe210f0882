import { WHOLE_PROGRAM } from "../../core/footprint.js";
import type { TaskKind } from "../../core/kind.js";
import { languagesWith } from "../../languages/registry.js";
import { digestOf } from "../../support/hash.js";
import { meanNormalized } from "../scoring.js";
import { WITH_FUZZER } from "../workspace.js";
import { audit } from "./audit.js";
import { begin, givenFolders } from "./episode.js";
import { evidence } from "./evidence.js";
import { grade } from "./grade.js";
import { baselineLedger } from "./live-coverage.js";
import { type ArenaUnit, maker } from "./making/make.js";
import type { ArenaOptions } from "./making/options.js";
import { remote } from "./remote.js";
import { ANALYSIS, findingsOf, METRICS } from "./score.js";
import { baselineHashes } from "./secrets.js";
import { snapshots } from "./snapshots.js";
import { readSubmission, unpackSubmission } from "./submission.js";
import { summary } from "./summary.js";
import { ArenaTask } from "./task.js";

export const arena: TaskKind<ArenaTask, ArenaOptions, ArenaUnit> = {
  name: "arena",
  languages: languagesWith("coverage"),
  needsHarness: true,
  schema: ArenaTask,
  taskVersion: 3,
  modes: [
    { name: "no-fuzzer", description: "a shell, the source, the corpus and the coverage tools" },
    { name: WITH_FUZZER, description: "the same, and the target as a libFuzzer program" },
  ],
  // Turns and queries suffice for 12 hours, so that a longer time is all that a long trial needs.
  budget: { seconds: 1800, turns: 5000, queries: 5000 },
  attempts: 1,
  resumes: true,
  make: maker,
  summary,
  footprint: async () => WHOLE_PROGRAM,
  identity: (loaded) => digestOf([...baselineHashes(loaded)].sort()),
  async prepare(loaded) {
    await baselineLedger(loaded);
    await givenFolders(loaded);
  },
  begin,
  readSubmission,
  async inputsOf(loaded, files) {
    const { inputs, findings } = unpackSubmission(loaded, files);
    return [...inputs, ...findings].map(({ bytes }) => bytes);
  },
  grade,
  snapshots,
  remote,
  score: meanNormalized,
  findings: findingsOf,
  rankedBy: "score",
  metrics: METRICS,
  analysis: ANALYSIS,
  evidence,
  audit,
};
