import type { Context } from "../../core/context.js";
import { BranchmarkError } from "../../support/errors.js";
import { type HostOptions, runOnHost } from "../../support/host-command.js";
import { lastLines } from "../../support/text.js";
import type { InterpretedManifest } from "../../targets/manifest.js";

export interface Places {
  /** The source's. */
  root: string;
  /** That of `target.yaml`. */
  dir: string;
}

export interface PackageManager {
  /** Returns the files that say what is wanted. They are all that `pin` goes by. */
  request(context: Context, manifest: InterpretedManifest, places: Places): Promise<Record<string, string>>;
  /** Writes into `to` the version and hash of every package. */
  pin(context: Context, request: Record<string, string>, to: string): Promise<void>;
  /** Runs no code of any package. */
  install(context: Context, pins: string, to: string): Promise<void>;
}

/** Returns what the command printed. */
export async function runClient(name: string, argv: [string, ...string[]], options: HostOptions): Promise<string> {
  const { code, stdout, stderr } = await runOnHost(argv, options);
  if (code !== 0) throw new BranchmarkError(`${name} failed:\n${lastLines(stderr, 8)}`);
  return stdout;
}
