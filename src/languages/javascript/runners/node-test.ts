import { nodeCommand, processPerFile } from "./plain-node.js";
import { type NodeRunner, RUNTIME } from "./runner.js";

export const nodeTest: NodeRunner = {
  name: "node-test",
  module: "node:test",
  packages: {},
  hasGlobals: false,
  compilesTypeScript: false,
  runsAnyFile: true,
  batches: false,
  command: (settings) => [...nodeCommand(settings), "--test"],
  driver: (settings) => processPerFile("node-test", settings, [`--test-reporter=${RUNTIME}/node-test.cjs`]),
};
