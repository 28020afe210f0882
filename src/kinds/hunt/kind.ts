import type { Footprint } from "../../core/footprint.js";
import type { TaskKind } from "../../core/kind.js";
import { languagesWith } from "../../languages/registry.js";
import { BranchmarkError } from "../../support/errors.js";
import { digestOf } from "../../support/hash.js";
import { formatCount, plural } from "../../support/text.js";
import { readsHistory } from "../making/history/options.js";
import { meanNormalized } from "../scoring.js";
import { checkSubmitted, footprintOf, identityOf, projectOf, readFolder } from "../witness/public.js";
import { audit } from "./audit.js";
import { begin, WITH_FUNCTIONS } from "./episode.js";
import { evidence } from "./evidence.js";
import { grade, type HuntGrade } from "./grade.js";
import { makeHunts } from "./making/make.js";
import { COMMAND_LINE, HuntOptions } from "./making/options.js";
import { materialsOf } from "./materials.js";
import { ANALYSIS, findings, isFinding, METRICS } from "./score.js";
import { snapshots } from "./snapshots.js";
import { bugsOf, HuntTask, type LoadedHuntTask } from "./task.js";

async function footprint(loaded: LoadedHuntTask): Promise<Footprint> {
  const project = await projectOf(loaded.context, loaded.target);
  const parts = bugsOf(loaded).map((bug) => footprintOf(project, bug));
  return {
    functions: parts.flatMap(({ functions }) => (functions === "all" ? [] : functions)),
    families: parts.flatMap(({ families }) => families),
  };
}

export const hunt: TaskKind<HuntTask, HuntOptions, HuntOptions> = {
  name: "hunt",
  languages: languagesWith("witness"),
  needsHarness: false,
  schema: HuntTask,
  modes: [
    { name: "no-report", description: "the project without its tests, and how many bugs it has" },
    { name: WITH_FUNCTIONS, description: "the same, and the functions that have them" },
  ],
  budget: { seconds: 7200, turns: 500, queries: 300, tokens: 2_000_000 },
  attempts: 1,
  make: {
    options: HuntOptions,
    commandLine: COMMAND_LINE,
    readsHistory,
    plan: (options) => [[options]],
    perform: makeHunts,
  },
  summary: ({ bugs, lines }) => `${plural(bugs.length, "bug")} in ${formatCount(lines)} lines`,
  footprint,
  identity: (loaded) => digestOf(bugsOf(loaded).map(identityOf).sort()),
  async prepare({ context, target }) {
    await projectOf(context, target);
  },
  begin,
  readSubmission: async (path, loaded) => readFolder(path, undefined, await materialsOf(loaded)),
  grade: (loaded, submission, signal) => grade(loaded, submission, signal),
  snapshots,
  remote: {
    pathFor() {
      throw new BranchmarkError("Each file of a hunt needs its path in the workspace.");
    },
    check: (_, files) => checkSubmitted(files),
    // A test's own messages are left out, since it runs beside the fixed code and can put that into them.
    disclose(graded) {
      const { exposed, tests, problem } = graded as HuntGrade;
      return { exposed: exposed.length, findings: tests.filter(isFinding).length, problem };
    },
  },
  score: meanNormalized,
  rankedBy: "score",
  findings,
  metrics: METRICS,
  analysis: ANALYSIS,
  evidence,
  audit,
};
