import { readFlags, splitAt } from "./flags.js";
import { nodeCommand, processPerFile } from "./plain-node.js";
import type { NodeRunner } from "./runner.js";
import { specifiersIn } from "./test-files.js";

export const tape: NodeRunner = {
  name: "tape",
  module: "tape",
  packages: { tape: "^5" },
  hasGlobals: false,
  compilesTypeScript: false,
  holdsTests: (_, text) => specifiersIn(text).includes("tape"),
  optionsIn(words) {
    const command = splitAt(["tape"], words);
    return command && [...command.node, ...readFlags(command.own, { valued: "require,r" }).kept];
  },
  command: nodeCommand,
  driver: (settings) => processPerFile("tape", settings),
};
