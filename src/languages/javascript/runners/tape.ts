import { nodeCommand, processPerFile } from "./plain-node.js";
import type { NodeRunner } from "./runner.js";

export const tape: NodeRunner = {
  name: "tape",
  module: "tape",
  packages: { tape: "^5" },
  hasGlobals: false,
  compilesTypeScript: false,
  runsAnyFile: true,
  batches: false,
  command: nodeCommand,
  driver: (settings) => processPerFile("tape", settings),
};
