import type { MakeCommandLine } from "../../../core/kind.js";
import { CORPUS_FLAG, FUZZING_TIME_FLAG } from "../../making/flags.js";
import { SINCE_FLAG } from "../../making/history/options.js";
import { DEFAULT_COUNT } from "./options.js";

export const COMMAND_LINE: MakeCommandLine = {
  defaultCount: DEFAULT_COUNT,
  flags: [
    FUZZING_TIME_FLAG,
    CORPUS_FLAG,
    { syntax: "--easy", help: "keep faults that a fuzzer or the project's tests set off" },
    {
      syntax: "--from <origins>",
      help: "given, fixes, history or injected (default: all but history that suit the target)",
      value: "list",
    },
    SINCE_FLAG,
    { syntax: "--references <path>", help: "inputs to try as references; it can be repeated", value: "repeated" },
    {
      syntax: "--faults <n>",
      help: "independent faults in each injected task (default: to suit the program's size)",
      value: "number",
    },
    { syntax: "--fault-type <names>", help: "inject only these (default: all)", value: "list" },
  ],
};
