import type { TaskKind } from "../../core/kind.js";
import type { NativeTarget } from "../../core/target.js";
import { BranchmarkError } from "../../support/errors.js";
import { meanNormalized } from "../scoring.js";
import { ArenaOptions } from "./making/options.js";
import { ArenaTask } from "./task.js";

function unfinished(): never {
  throw new BranchmarkError("Arena tasks cannot be made or run yet.");
}

export const arena: TaskKind<ArenaTask, ArenaOptions, unknown, NativeTarget> = {
  name: "arena",
  languages: ["c", "cpp"],
  needsHarness: true,
  schema: ArenaTask,
  modes: [{ name: "no-fuzzer", description: "a shell, the source, the corpus and the coverage tools" }],
  budget: { seconds: 1800, turns: 5000, queries: 5000 },
  attempts: 1,
  make: { options: ArenaOptions, plan: unfinished, perform: unfinished },
  summary: unfinished,
  prepare: unfinished,
  begin: unfinished,
  readSubmission: unfinished,
  grade: unfinished,
  score: meanNormalized,
  metrics: [],
};
