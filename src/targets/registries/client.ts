import { BranchmarkError } from "../../support/errors.js";
import { type HostOptions, runOnHost } from "../../support/host-command.js";
import { lastLines } from "../../support/text.js";

/** Runs a registry's client on the host, and returns what it printed. */
export async function runClient(name: string, argv: [string, ...string[]], options: HostOptions): Promise<string> {
  const { code, stdout, stderr } = await runOnHost(argv, options);
  if (code !== 0) throw new BranchmarkError(`${name} failed:\n${lastLines(stderr, 8)}`);
  return stdout;
}
