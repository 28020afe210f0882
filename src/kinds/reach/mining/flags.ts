import type { MakeCommandLine } from "../../../core/kind.js";
import { CORPUS_FLAG, ENGINE_FLAG, FUZZING_TIME_FLAG } from "../../making/flags.js";
import { DEFAULT_COUNT } from "./options.js";

export const COMMAND_LINE: MakeCommandLine = {
  defaultCount: DEFAULT_COUNT,
  flags: [
    FUZZING_TIME_FLAG,
    ENGINE_FLAG,
    CORPUS_FLAG,
    { syntax: "--policy <name>", help: "frontier or roadblock (default: frontier)" },
    { syntax: "--campaigns <n>", help: "for each target (default: 1 for frontier, 4 for roadblock)", value: "number" },
    { syntax: "--threshold <duration>", help: "how long a roadblock holds (default: time / 24)" },
    { syntax: "--share <p>", help: "share of campaigns that a roadblock holds in (default: 0.5)", value: "number" },
    { syntax: "--unproven", help: "keep roadblocks that no campaign passed" },
    { syntax: "--sample", help: "take a seeded sample of the frontier instead of its latest" },
    { syntax: "--per-function <n>", help: "most tasks in one function (default: 2)", value: "number" },
    { syntax: "--overlap", help: "keep tasks that another task's reference passes" },
    { syntax: "--startup-code", help: "allow functions that the empty input enters" },
  ],
};
