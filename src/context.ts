import { setMaxListeners } from "node:events";
import { resolve } from "node:path";
import type { Context, ProgressEvent } from "./core/context.js";
import type { Sandbox } from "./core/sandbox.js";
import { guarded } from "./sandbox/guarded.js";
import { type SandboxName, sandboxNamed } from "./sandbox/registry.js";
import { type Consent, ensurePackages } from "./setup/packages.js";
import { Cache, defaultCacheDir } from "./support/cache.js";
import { UsageError } from "./support/errors.js";
import { Sharing } from "./support/sharing.js";
import { ImageName, validate } from "./support/validation.js";

export interface ContextOptions {
  /** Where sources and builds are kept. `$BRANCHMARK_CACHE` or `~/.cache/branchmark` by default. */
  cacheDir?: string;
  /** `$BRANCHMARK_SANDBOX` or bubblewrap by default. */
  sandbox?: SandboxName | Sandbox;
  /** An image in which to build and run C and C++. `$BRANCHMARK_TOOLCHAIN` or the host's own tools by default. */
  toolchain?: string;
  /** Cancels the work. What was stored is kept, and the same call resumes. */
  signal?: AbortSignal;
  onProgress?(event: ProgressEvent): void;
  /** Asked before a missing system package is installed. By default none is, and the error gives the command. */
  install?: Consent;
}

export function createContext(options: ContextOptions = {}): Context & { close(): Promise<void> } {
  const signal = AbortSignal.any(options.signal ? [options.signal] : []);
  setMaxListeners(0, signal);
  const progress = (event: ProgressEvent): void => options.onProgress?.(event);
  const note = (text: string): void => progress({ type: "note", text });
  const cache = new Cache(resolve(options.cacheDir ?? defaultCacheDir()), signal, note);
  const sharing = new Sharing();
  // Any shared value may hold something that was read from the damaged entry.
  cache.onDamage(() => sharing.forget());
  let kills = 0;
  const present = new Set<string>();
  let installing: Promise<unknown> = Promise.resolve();
  const chosen = options.sandbox ?? (process.env.BRANCHMARK_SANDBOX || "bubblewrap");
  const sandbox = typeof chosen === "string" ? sandboxNamed(chosen, cache) : chosen;
  if (sandbox.name !== "bubblewrap") present.add("bubblewrap");
  const toolchain = options.toolchain ?? (process.env.BRANCHMARK_TOOLCHAIN || undefined);

  return {
    sandbox: guarded(sandbox, cache, () => kills++),
    kills: () => kills,
    toolchainImage: validate(ImageName.optional(), toolchain, (problem) => new UsageError(`toolchain: ${problem}`)),
    cache,
    signal,
    progress,

    requirePackages(packages) {
      // Installs go one at a time, so that a user is not asked twice and two apt-gets never meet.
      const done = installing.then(async () => {
        const unchecked = packages.filter((name) => !present.has(name));
        await ensurePackages(unchecked, options.install ?? (async () => false));
        for (const name of packages) present.add(name);
      });
      installing = done.catch(() => {});
      return done;
    },

    shared: sharing.shared,

    async close() {
      await sharing.close();
      await cache.close();
    },
  };
}
