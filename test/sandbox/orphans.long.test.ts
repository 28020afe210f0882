import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { seedFrom } from "../../src/support/hash.js";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "../support/folders.js";
import { descendantsOf, processesWith } from "../support/processes.js";

// The ballast makes the process slow to die, as a real run is.
const STARTER = `
  const { Bubblewrap } = await import(process.argv[1] + "/sandbox/bubblewrap.js");
  const { Cache, defaultCacheDir } = await import(process.argv[1] + "/support/cache.js");
  const sandbox = new Bubblewrap(new Cache(defaultCacheDir()));
  const limits = { memoryBytes: 2 ** 28, processes: 8, fileBytes: 1 };
  globalThis.ballast = Buffer.alloc(2 ** 26, 1);
  for (;;) {
    await sandbox.spawn({ argv: ["sleep", "100"], root: "agent", limits, env: { MARK: process.env.MARK } });
    console.log("started");
    await new Promise(setImmediate);
  }`;

test("a process that is killed while it starts sandboxes leaves none", async () => {
  const MARK = randomUUID();
  for (let round = 0; round < 40; round++) {
    const child = spawn(process.execPath, ["--input-type=module", "--eval", STARTER, packageFile("dist")], {
      env: { ...process.env, MARK },
      stdio: ["ignore", "pipe", "inherit"],
    });
    await once(child.stdout, "data");
    await sleep(seedFrom("moment", round) % 40);
    child.kill("SIGKILL");
    await once(child, "exit");
  }
  await vi.waitFor(() => expect(processesWith(MARK)).toEqual([]), { timeout: 5000 });
});

// The real bubblewrap, held in the gap before its second process asks to die with the first.
const HELD = `#!/bin/sh
mkfifo "$0.fifo"
exec /usr/bin/bwrap --block-fd 9 "$@" 9<>"$0.fifo"`;
const ONE = `
  const { Bubblewrap } = await import(process.argv[1] + "/sandbox/bubblewrap.js");
  const { Cache, defaultCacheDir } = await import(process.argv[1] + "/support/cache.js");
  const limits = { memoryBytes: 2 ** 28, processes: 8, fileBytes: 1 };
  const command = { argv: ["true"], root: "agent", limits, env: { MARK: process.env.MARK } };
  const child = await new Bubblewrap(new Cache(defaultCacheDir())).spawn(command);
  child.stdout.resume();
  await child.ending.catch((error) => console.log(error.message));`;

test.each(["Branchmark", "bubblewrap"])("a sandbox that is half started ends when %s is killed", async (victim) => {
  const MARK = randomUUID();
  const bin = folder({ bwrap: HELD });
  chmodSync(join(bin, "bwrap"), 0o755);
  const child = spawn(process.execPath, ["--input-type=module", "--eval", ONE, packageFile("dist")], {
    env: { ...process.env, MARK, PATH: `${bin}:${process.env.PATH}` },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const started = () => processesWith(MARK).filter((line) => line.startsWith("/usr/bin/bwrap"));
  await vi.waitFor(() => expect(started()).toHaveLength(2), { timeout: 60_000 });
  if (victim === "Branchmark") child.kill("SIGKILL");
  else {
    process.kill(descendantsOf(child.pid).find(({ line }) => line.includes(MARK)).pid, "SIGKILL");
    expect(String(await once(child.stdout, "data"))).toContain("killed from outside");
  }
  await vi.waitFor(() => expect(processesWith(MARK)).toEqual([]), { timeout: 60_000 });
});
