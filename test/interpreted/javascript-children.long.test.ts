import { describe } from "vitest";
import { testContext } from "../support/product.js";
import { CJS, childTests, ESM } from "./javascript-children.js";

const context = testContext();

describe.each([
  {
    runner: "node-test",
    extension: "mjs",
    ...ESM,
    thorough: true,
    ways: [
      "fork",
      "evaluation",
      "shell",
      "test_runner",
      "worker_with_options",
      "worker_with_shared_variables",
      "worker_in_child",
    ],
  },
  { runner: "tape", extension: "js", ...CJS, thorough: true, ways: ["script", "no_variables", "worker"] },
  { runner: "vitest", extension: "mjs", ...ESM, ways: ["fork", "no_variables", "require"] },
  { runner: "jest", extension: "js", ...CJS, ways: ["script", "fork", "worker"] },
  { runner: "mocha", extension: "js", ...CJS, ways: ["script", "fork", "worker"] },
  { runner: "node-test", extension: "mts", ...ESM, ways: ["fork", "no_variables", "tsx_command"] },
  { runner: "tape", extension: "ts", ...ESM, ways: ["script", "tsx_command"] },
])("$runner on $extension files", (setup) => childTests(context, setup));
