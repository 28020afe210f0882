// Flags that mean the same to several kinds. `make --help` shows each once, with the names of those kinds.
import type { MakeFlag } from "../../core/kind.js";

export const FUZZING_TIME_FLAG: MakeFlag = {
  syntax: "--time <duration>",
  help: "length of each fuzzing campaign (default: 60s)",
};

export const ENGINE_FLAG: MakeFlag = { syntax: "--engine <name>", help: "libfuzzer or afl (default: libfuzzer)" };

export const CORPUS_FLAG: MakeFlag = {
  syntax: "--corpus <dir>",
  help: "start from these inputs instead of fuzzing; it can be repeated",
  value: "repeated",
};
