import { type NodeRunner, RUNTIME } from "./runner.js";

export const vitest: NodeRunner = {
  name: "vitest",
  module: "vitest",
  packages: { vitest: "^4" },
  hasGlobals: true,
  compilesTypeScript: true,
  runsAnyFile: false,
  batches: true,
  command: ({ options }) => ["npx", "vitest", "run", ...options],
  driver: ({ options }) => ["/node/bin/node", `${RUNTIME}/vitest-runner.mjs`, ...options],
};
