import type { Context } from "../../core/context.js";
import { runClient } from "./client.js";

const OPTIONS = ["-qy", "--override-channels", "-c", "conda-forge", "--always-copy", "--skip-run-link-scripts"];

/** Has micromamba install packages of conda-forge at `prefix`, with their scripts off. `args` name the packages. */
export async function createCondaEnvironment(
  context: Context,
  prefix: string,
  args: string[],
  variables: NodeJS.ProcessEnv = process.env,
): Promise<void> {
  const env = {
    ...variables,
    MAMBA_ROOT_PREFIX: await context.cache.folder("downloads", "conda"),
    // micromamba would list each environment in the user's home folder, but none of these stays where it is made.
    MAMBA_REGISTER_ENVS: "false",
    MAMBA_ADD_PIP_AS_PYTHON_DEPENDENCY: "false",
  };
  await runClient("micromamba", ["micromamba", "create", ...OPTIONS, "-p", prefix, ...args], {
    env,
    signal: context.signal,
  });
}
