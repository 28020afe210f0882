import { nodeOptionsIn } from "./flags.js";
import { nodeCommand, processPerFile } from "./plain-node.js";
import { type NodeRunner, RUNTIME } from "./runner.js";
import { specifiersIn } from "./test-files.js";

const REPORTER = `--test-reporter=${RUNTIME}/node-test.cjs`;

export const nodeTest: NodeRunner = {
  name: "node-test",
  module: "node:test",
  packages: {},
  hasGlobals: false,
  compilesTypeScript: false,
  holdsTests: (_, text) => specifiersIn(text).includes("node:test"),
  optionsIn([program, ...words]) {
    const isRunner = (program === "node" || program === "tsx") && words.includes("--test");
    return isRunner ? nodeOptionsIn(words) : undefined;
  },
  command: (settings) => [...nodeCommand(settings), "--test"],
  driver: (settings) => processPerFile("node-test", { ...settings, options: [...settings.options, REPORTER] }),
};
