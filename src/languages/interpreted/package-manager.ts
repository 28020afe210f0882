import type { Context } from "../../core/context.js";
import { BranchmarkError } from "../../support/errors.js";
import type { InterpretedManifest } from "./manifest.js";

export interface Places {
  /** The source's root. */
  root: string;
  /** The folder of `target.yaml`. */
  dir: string;
}

/** Pins and installs a project's dependencies, as npm and pip do. */
export interface PackageManager {
  /** Returns the texts that say which packages are wanted, by name. `pin` gets nothing else of the project. */
  request(context: Context, manifest: InterpretedManifest, places: Places): Promise<Record<string, string>>;
  /** Writes into `to` the version and hash of every package. */
  pin(context: Context, request: Record<string, string>, to: string): Promise<void>;
  /** Installs the packages that the folder `pins` lists into `to`. It must run no code of any package. */
  install(context: Context, pins: string, to: string): Promise<void>;
  /** A text that changes when installed packages would not fit this machine's interpreter. */
  interpreterId(): Promise<string>;
}

/**
 * The error for a pin that names anything but a package of the registry. Pins may come from anybody's suite, and a
 * package manager runs on the host with the user's settings.
 */
export const notAPin = (what: string): Error =>
  new BranchmarkError(`The pinned dependencies may name only packages of the registry, and they hold ${what}.`);
