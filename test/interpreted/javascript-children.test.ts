import { describe } from "vitest";
import { testContext } from "../support/product.js";
import { CJS, childTests, ESM } from "./javascript-children.js";

const context = testContext();

describe.each([
  {
    runner: "node-test",
    extension: "mjs",
    ...ESM,
    ways: ["script", "no_variables", "worker", "require", "indirect_require"],
  },
  { runner: "tape", extension: "js", ...CJS, ways: ["fork", "worker_with_options"] },
  { runner: "vitest", extension: "mjs", ...ESM, ways: ["script", "worker", "indirect_require"] },
])("$runner on $extension files", (setup) => childTests(context, setup));
