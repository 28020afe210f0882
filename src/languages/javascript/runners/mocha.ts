import { type Flags, isNodeFeature, nodeFeaturesIn, readFlags, splitAt } from "./flags.js";
import { processPerFile } from "./plain-node.js";
import type { NodeRunner } from "./runner.js";
import { declaresTests } from "./test-files.js";

const FLAGS: Flags = {
  switches: "async-only,A check-leaks delay no-config no-package recursive sort,S",
  valued: `compilers config exclude experimental-loader extension file global globals ignore import loader
    node-option,n opts package require,r spec ui,u`,
  dropped: `fgrep,f grep,g jobs,j reporter,R reporter-option,O reporter-options retries slow,s timeout,t timeouts
    watch-extensions watch-files watch-ignore`,
};

export const mocha: NodeRunner = {
  name: "mocha",
  module: "mocha",
  packages: { mocha: "^11" },
  hasGlobals: true,
  usesRequire: true,
  compilesTypeScript: true,
  configFiles: /^\.mocharc\.([cm]?js|jsonc?|ya?ml)$/,
  holdsTests: (path, text) => declaresTests(text) || /(^|\/)test\/[^/]+$/.test(path),
  optionsIn(words) {
    const command = splitAt(["mocha", "_mocha"], words);
    if (!command) return undefined;
    const { kept, operands } = readFlags(command.own, FLAGS);
    // The paths are kept, since the files that they name may set up the others.
    return [...command.node, ...nodeFeaturesIn(command.own), ...kept, ...operands.map((path) => `--spec=${path}`)];
  },
  command: ({ options }) => ["npx", "mocha", ...options.filter((option) => !option.startsWith("--spec="))],
  driver({ options, nodeOptions }) {
    const forNode = { options: options.filter(isNodeFeature), nodeOptions, language: "javascript" };
    const forMocha = options.filter((option) => !isNodeFeature(option));
    return processPerFile("mocha", forNode, forMocha);
  },
};
