import type { Cache } from "../support/cache.js";
import type { Resource } from "../support/sharing.js";
import type { Sandbox } from "./sandbox.js";

export type ProgressEvent =
  /** The present state of an activity. It replaces the last one with the same id. */
  | { type: "status"; id: string; text: string }
  | { type: "done"; id: string }
  /** A line worth keeping. */
  | { type: "note"; text: string };

/** What all work needs from the machine it runs on. */
export interface Context {
  sandbox: Sandbox;
  /** How many sandboxed commands have ended by a SIGKILL that was not ours. */
  kills(): number;
  /** The image in which C and C++ are built and run, instead of with the host's tools. */
  toolchainImage?: string;
  cache: Cache;
  signal: AbortSignal;
  progress(event: ProgressEvent): void;
  /** Resolves once these system packages are present, or fails with the command that installs them. */
  requirePackages(packages: string[]): Promise<void>;
  /**
   * Creates a value once for each key, and keeps it (a warm executor, say) until the context closes or its cache is
   * damaged.
   */
  shared<T extends object>(key: string, create: () => Promise<T & Resource>): Promise<T>;
}

/** Shows `text` as the state of an activity while `work` runs. `work` can update it. */
export async function activity<T>(
  context: Context,
  text: string,
  work: (update: (detail: string) => void) => Promise<T>,
): Promise<T> {
  context.progress({ type: "status", id: text, text });
  try {
    return await work((detail) => context.progress({ type: "status", id: text, text: `${text}: ${detail}` }));
  } finally {
    context.progress({ type: "done", id: text });
  }
}
