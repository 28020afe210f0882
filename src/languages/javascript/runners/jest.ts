import { type Flags, isNodeFeature, readFlags, splitAt } from "./flags.js";
import { type NodeRunner, RUNTIME } from "./runner.js";
import { declaresTests } from "./test-files.js";

const FLAGS: Flags = {
  switches: "automock clearMocks resetMocks resetModules restoreMocks",
  valued: `config,c env globals globalSetup moduleNameMapper preset resolver rootDir setupTestFrameworkScriptFile
    testEnvironment testEnvironmentOptions testRunner testURL timers transform`,
  lists: `moduleDirectories moduleFileExtensions modulePaths projects roots setupFiles setupFilesAfterEnv
    snapshotSerializers testMatch testRegex transformIgnorePatterns`,
};

const forNode = (options: string[]): string[] => options.filter(isNodeFeature);
const forJest = (options: string[]): string[] => options.filter((option) => !isNodeFeature(option));

export const jest: NodeRunner = {
  name: "jest",
  module: "jest",
  testModule: "@jest/globals",
  packages: { jest: "^29" },
  hasGlobals: true,
  usesRequire: true,
  compilesTypeScript: true,
  configFiles: /^jest\.config\.([cm]?[jt]s|json)$/,
  holdsTests: (path, text) => declaresTests(text) || /(^|\/)__tests__\/[^/]+$/.test(path),
  optionsIn(words) {
    const command = splitAt(["jest"], words);
    return command && [...forNode(command.node), ...readFlags(command.own, FLAGS).kept];
  },
  command({ options }) {
    const node = forNode(options);
    const start = node.length > 0 ? ["node", ...node, "node_modules/jest/bin/jest.js"] : ["npx", "jest"];
    return [...start, ...forJest(options), "--runTestsByPath"];
  },
  driver: ({ options, nodeOptions }) => ({
    arguments: [...nodeOptions, ...forNode(options), `${RUNTIME}/jest-main.cjs`, ...forJest(options)],
    staysRunning: true,
  }),
};
