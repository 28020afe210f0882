import type { Context } from "../../core/context.js";
import type { Toolchain } from "../../core/language.js";
import { tryInSandbox } from "../../sandbox/try-command.js";
import { runClient } from "../../targets/registries/client.js";
import { NODE_ENV, nodeMount } from "./interpreter.js";

export const toolchain: Toolchain = {
  packages: async (_, manifests) => manifests.flatMap((manifest) => manifest.packages),
  checks: { node: checkNode },
};

async function checkNode(context: Context): Promise<string> {
  const command = {
    argv: ["node", "-p", "process.version"],
    root: "agent" as const,
    mounts: [await nodeMount(context)],
    env: NODE_ENV,
  };
  const nodeVersion = await tryInSandbox(context, command, `${process.execPath} does not run in the sandbox`);
  const npmVersion = await runClient("npm", ["npm", "--version"], { signal: context.signal });
  return `Node.js ${nodeVersion}, with npm ${npmVersion.trim()}`;
}
