import type { MakeCommandLine } from "../../../core/kind.js";
import { CORPUS_FLAG, ENGINE_FLAG, FUZZING_TIME_FLAG } from "../../making/flags.js";
import { DEFAULT_COUNT } from "./options.js";

export const COMMAND_LINE: MakeCommandLine = {
  defaultCount: DEFAULT_COUNT,
  flags: [
    FUZZING_TIME_FLAG,
    ENGINE_FLAG,
    CORPUS_FLAG,
    {
      syntax: "--reference-time <duration>",
      help: "fuzzing after the baseline is frozen (default: --time, 1h at most)",
    },
  ],
};
