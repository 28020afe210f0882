import type { MakeCommandLine } from "../../../core/kind.js";
import { SINCE_FLAG } from "../../making/history/options.js";
import { DEFAULT_COUNT } from "./options.js";

export const COMMAND_LINE: MakeCommandLine = {
  defaultCount: DEFAULT_COUNT,
  flags: [
    { syntax: "--time <duration>", help: "most for each target" },
    { syntax: "--easy", help: "keep bugs that break class loading or most of a test class" },
    { syntax: "--from <origins>", help: "history or injected (default: injected)", value: "list" },
    SINCE_FLAG,
    { syntax: "--bug-type <names>", help: "only these bug types (default: a mix, mostly of omissions)", value: "list" },
    { syntax: "--bucket <names>", help: "short, mid-short, mid-long, long or very-long (default: all)", value: "list" },
    { syntax: "--depth <numbers>", help: "operators around each bug, 0 to 10 (default: 0)", value: "numbers" },
    { syntax: "--operators <names>", help: "apply this sequence instead of a seeded one", value: "list" },
    { syntax: "--decoys <n>", help: "other functions that get the operators too (default: 2)", value: "number" },
    { syntax: "--variants", help: "make each bug at every depth, as one family" },
    { syntax: "--location <level>", help: "tell the agent the bug's symptom, file, function or line (default: file)" },
    { syntax: "--test-time <duration>", help: "CPU time for one run of a test (default: 30s)" },
  ],
  injector: {
    makes: "witness bugs",
    flags: [
      {
        syntax: "--spec <file>",
        help: "a bug type or an operator of your own, as YAML; it can be repeated",
        value: "repeated",
      },
    ],
  },
};
