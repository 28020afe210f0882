import { type Flags, readFlags, splitAt } from "./flags.js";
import { type NodeRunner, RUNTIME } from "./runner.js";
import { declaresTests } from "./test-files.js";

const FLAGS: Flags = { switches: "globals dom", valued: "config,c environment mode workspace" };

export const vitest: NodeRunner = {
  name: "vitest",
  module: "vitest",
  packages: { vitest: "^4" },
  hasGlobals: true,
  compilesTypeScript: true,
  configFiles: /^(vitest\.(config|workspace|projects)|vite\.config)\.([cm]?[jt]s|json)$/,
  // Files named `.test-d.ts` are for the type checker, and are never run.
  holdsTests: (path, text) => declaresTests(text) && !/(-d|\.bench(mark)?)\.\w+$/.test(path),
  optionsIn(words) {
    const command = splitAt(["vitest"], words);
    return command && readFlags(command.own, FLAGS).kept;
  },
  command: ({ options }) => ["npx", "vitest", "run", ...options],
  driver: ({ options, nodeOptions }) => ({
    arguments: [...nodeOptions, `${RUNTIME}/vitest-runner.mjs`, ...options],
    staysRunning: true,
  }),
};
