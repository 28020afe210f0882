// Runs in each of vitest's workers, before any of the project's code.
import { once } from "node:events";
import { writeSync } from "node:fs";
import { createRequire } from "node:module";
import { BroadcastChannel } from "node:worker_threads";
import { afterEach, beforeEach } from "vitest";

const { setUp } = createRequire(import.meta.url)("./set-up.cjs");

/** A test could read whatever `inject` gives. The runner answers this only once for each file. */
async function askForSettings() {
  const channel = new BroadcastChannel("branchmark");
  channel.postMessage("settings");
  const [{ data }] = await once(channel, "message");
  channel.close();
  return data;
}

// A thread's own streams lose what is still queued when it ends.
process.stdout.write = process.stderr.write = (chunk, ...rest) => {
  writeSync(1, Buffer.from(chunk));
  rest.find((argument) => typeof argument === "function")?.();
  return true;
};

const { probe } = setUp(await askForSettings(), { viteImports: true });

beforeEach(() => void probe.take());
afterEach(({ task }) => {
  task.meta.entered = probe.take();
});
