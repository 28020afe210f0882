import { z } from "zod";
import { WHOLE_PROGRAM } from "../../core/footprint.js";
import type { TaskKind } from "../../core/kind.js";
import { languagesWith } from "../../languages/registry.js";
import { UsageError } from "../../support/errors.js";
import { digestFiles, digestOf } from "../../support/hash.js";
import { facts } from "../exhibits.js";
import { meanNormalized } from "../scoring.js";
import { environmentOf } from "./environment.js";
import { begin } from "./episode.js";
import { grade, type HarborGrade } from "./grade.js";
import { readChanges, readSubmission } from "./submission.js";
import { HarborTask, SEED_FILE, secretsUnder } from "./task.js";

const SUMMARY_LENGTH = 70;

function notMade(): never {
  throw new UsageError("Tasks of this kind are not made. `branchmark import harbor` adds them.");
}

export const harbor: TaskKind<HarborTask, unknown, never> = {
  name: "harbor",
  languages: languagesWith("container"),
  needsHarness: false,
  schema: HarborTask,
  taskVersion: 2,
  modes: [{ name: "container", description: "a shell in the task's own image" }],
  budget: { seconds: 1800, turns: 250, queries: 100 },
  attempts: 1,
  make: { options: z.unknown().transform(notMade), plan: notMade, perform: notMade },
  summary({ instruction, proven }) {
    const oneLine = instruction.replace(/[#\s]+/g, " ").trim();
    return `${oneLine.slice(0, SUMMARY_LENGTH)}${proven ? "" : " (unproven)"}`;
  },
  footprint: async () => WHOLE_PROGRAM,
  identity: (loaded) => digestOf([loaded.task.instruction, digestFiles(secretsUnder(loaded, "tests"))]),
  async prepare(loaded) {
    await environmentOf(loaded);
  },
  begin,
  readSubmission,
  grade,
  remote: {
    pathFor: () => SEED_FILE,
    check(_, files) {
      readChanges(files);
    },
    // The output is left out, since a verifier may print what it expected.
    disclose: ({ problem }) => ({ problem }),
  },
  score: meanNormalized,
  rankedBy: "passRate",
  metrics: [],
  analysis: { outcomes: ["pass", "partial", "fail"], facets: [], breakdown: [], contrasts: [] },
  evidence: {
    stored(stored) {
      const { verifierReward, output, problem } = stored as HarborGrade;
      return [
        ...facts("Verdict", { "The verifier's reward": String(verifierReward), Problem: problem }),
        { type: "text", title: "The end of the verifier's output", text: output },
      ];
    },
  },
  audit: {
    blank: ({ instruction }) => new Map(instruction.includes(SEED_FILE) ? [[SEED_FILE, new Uint8Array()]] : []),
    cheats: async () => [],
    answers: async (loaded) =>
      new Map([...secretsUnder(loaded, "reference")].map(([path, bytes]) => [`the solution's ${path}`, bytes])),
    origin: () => "imported from Harbor",
    difficulty: () => "not known",
  },
};
