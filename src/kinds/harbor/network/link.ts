// Joins a container that has no network to the proxy, through a folder with a socket and the relay in it.
import { once } from "node:events";
import { chmod, open, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { bind } from "../../../sandbox/container/arguments.js";
import { describeEnding, exec, succeeded } from "../../../sandbox/exec.js";
import { SANDBOX_PACKAGES } from "../../../setup/packages.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { makeDir, writeReadable } from "../../../support/files.js";
import { sha256 } from "../../../support/hash.js";
import { packageFile } from "../../../support/package-files.js";
import { GiB } from "../../../support/units.js";
import type { Network } from "./policy.js";
import { NetworkProxy } from "./proxy.js";

/** `run-script.sh` starts the relay if it finds this folder. */
const IN_CONTAINER = "/.branchmark-network";

export interface Link {
  /** The container's options. */
  options: string[];
  /** The hosts that the task allows and that have given no answer so far. */
  failures(): string[];
}

async function relayProgram(context: Context): Promise<Buffer> {
  const source = await readFile(packageFile("runtime/harbor/relay.c"));
  const dir = await context.cache.entry("relays", sha256(source), async (dir) => {
    await context.requirePackages([...SANDBOX_PACKAGES, "gcc", "libc6-dev"]);
    await writeReadable(join(dir, "relay.c"), source);
    const result = await exec(context.sandbox, {
      argv: ["gcc", "-static", "-O1", "-o", "relay", "relay.c"],
      root: "toolchain",
      mounts: [{ host: dir, path: "/relay", writable: true }],
      cwd: "/relay",
      limits: { wallSeconds: 600, memoryBytes: 2 * GiB, processes: 64, fileBytes: GiB },
      signal: context.signal,
    });
    throwIfCancelled(context.signal);
    if (!succeeded(result))
      throw new BranchmarkError(
        `Compiling a verifier's network relay ${describeEnding(result)}:\n${result.stderr.text}`,
      );
  });
  return readFile(join(dir, "relay"));
}

/** Serves `network` while `work` runs. With none, the link leads nowhere. */
export async function withLink<T>(
  context: Context,
  network: Network | undefined,
  work: (link: Link) => Promise<T>,
): Promise<T> {
  if (!network) return work({ options: [], failures: () => [] });
  const relay = await relayProgram(context);
  return context.cache.withScratch(async (scratch) => {
    const dir = await makeDir(join(scratch, "network"));
    await writeReadable(join(dir, "relay"), relay, 0o755);
    const proxy = new NetworkProxy(network);
    // A socket's path can have only 107 bytes, so the folder is named by its descriptor.
    const folder = await open(dir);
    try {
      await once(proxy.server.listen(`/proc/self/fd/${folder.fd}/proxy.sock`), "listening");
      await chmod(join(dir, "proxy.sock"), 0o666);
      const options = [...bind({ host: dir, path: IN_CONTAINER }), "--security-opt", "label=disable"];
      return await work({ options, failures: () => [...proxy.failures] });
    } finally {
      proxy.close();
      await folder.close();
    }
  });
}
