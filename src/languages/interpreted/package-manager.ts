import type { Context } from "../../core/context.js";
import { BranchmarkError } from "../../support/errors.js";
import type { InterpretedManifest } from "./manifest.js";

export interface Places {
  /** The source's root. */
  root: string;
  /** The folder of `target.yaml`. */
  dir: string;
}

export interface PackageManager {
  /** Returns the files that say what is wanted. They are all that `pin` goes by. */
  request(context: Context, manifest: InterpretedManifest, places: Places): Promise<Record<string, string>>;
  /** Writes into `to` the version and hash of every package. */
  pin(context: Context, request: Record<string, string>, to: string): Promise<void>;
  /** Runs no code of any package. */
  install(context: Context, pins: string, to: string): Promise<void>;
  /** It changes when installed packages would not fit this machine's interpreter. */
  interpreterId(): Promise<string>;
}

/** A package manager runs on the host with the user's settings, and the pins may come from anybody's suite. */
export const notAPin = (what: string): Error =>
  new BranchmarkError(`The pinned dependencies may name only packages of the registry, and they hold ${what}.`);
