// The built-in agent on a real model, behind a real server. Nothing here is scripted.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sum } from "../../src/support/collections.js";
import { packageFile } from "../../src/support/package-files.js";
import { feesTarget } from "../support/fees.js";
import { folder } from "../support/folders.js";
import { cliJson, library, testContext } from "../support/product.js";
import { pythonEnvironment, SMALL_MODEL } from "../support/python-environment.js";
import { recordsSuite } from "../support/records.js";
import { storedTrials } from "../support/trials.js";

const branchmark = library();
const { python, env, run: runPython } = await pythonEnvironment(testContext());
const LOOPBACK = "127.0.0.1";

/** Starts `transformers serve` on a port of the system's choice, and returns that port. */
function serveModel() {
  const options = ["--host", LOOPBACK, "--port", "0", "--device", "cpu", "--dtype", "float32"];
  const server = spawn(python, ["-m", "transformers.cli.transformers", "serve", SMALL_MODEL, ...options], { env });
  const closed = once(server, "close");
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await closed;
  });
  let log = "";
  return new Promise((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        log += text;
        const [, port] = /running on http:\/\/127\.0\.0\.1:(\d+) /.exec(log) ?? [];
        if (port) resolve(Number(port));
      });
    }
    closed.then(() => reject(new Error(`The server ended:\n${log}`)), reject);
  });
}

/** Passes bytes to and from the server as they are, and keeps the counts that the server sent. */
async function watch(port) {
  let received = "";
  const relay = createServer((client) => {
    const server = connect(port, LOOPBACK);
    server.on("data", (bytes) => {
      received += bytes;
    });
    server.on("error", () => client.destroy());
    client.on("error", () => server.destroy());
    client.pipe(server).pipe(client);
  });
  await once(relay.listen(0, LOOPBACK), "listening");
  onTestFinished(() => void relay.close());
  return {
    url: `http://${LOOPBACK}:${relay.address().port}/v1`,
    counts: () => [...received.matchAll(/"usage":(\{[^}]*\})/g)].map(([, json]) => JSON.parse(json)),
  };
}

test("SmolLM2-135M-Instruct completes a reach and a witness trial, and our counts are the server's", async () => {
  const { suite } = await recordsSuite(branchmark);
  const bugs = { count: 1, depth: [0], bugType: ["guard-inversion"] };
  await branchmark.make({ kind: "witness", targets: [feesTarget()], out: suite, ...bugs });
  const server = await watch(await serveModel());
  const [run, rows] = [join(folder(), "run"), join(folder(), "rows.jsonl")];
  await cliJson([
    ...["run", suite, "--agent", "builtin", "--model", `openai-compatible/${SMALL_MODEL}`, "--base-url", server.url],
    ...["--context-window", "8192", "--max-output", "48", "--temperature", "0"],
    ...["--turns", "2", "--attempts", "1", "--jobs", "1", "--out", run],
  ]);

  const stored = await storedTrials(run);
  const trials = stored.map(({ trial }) => trial);
  expect(trials.map(({ kind, status }) => `${kind} ${status}`).sort()).toEqual(["reach graded", "witness graded"]);
  for (const { eventsOf } of stored) expect(eventsOf("assistant")[0].text).toMatch(/\w/);
  for (const { kind, attempts, grade, usage } of trials) console.log(kind, attempts[0].stop, grade.outcome, usage);

  const calls = stored.flatMap(({ eventsOf }) => eventsOf("usage")).sort((a, b) => a.at.localeCompare(b.at));
  const theirs = server.counts();
  expect(calls.filter(({ estimated, failed }) => estimated || failed)).toEqual([]);
  expect(calls.map(({ usage }) => [usage.inputTokens, usage.outputTokens])).toEqual(
    theirs.map((usage) => [usage.prompt_tokens, usage.completion_tokens]),
  );
  const total = sum(trials.map(({ usage }) => usage.inputTokens + usage.outputTokens));
  expect(total).toBe(sum(theirs.map((usage) => usage.total_tokens)));
  expect(trials.map(({ usage }) => usage.dollars)).toEqual([null, null]);

  // The model's tokenizer finds as many tokens in the exported conversations as the server did in the real ones.
  await cliJson(["export", "sft", run, "--out", rows]);
  const script = packageFile("test/trainers/load_exports.py");
  const loaded = JSON.parse(await runPython([script, "sft", rows, SMALL_MODEL], { HF_DATASETS_CACHE: folder() }));
  expect(loaded.prompt_tokens.flat().sort()).toEqual(theirs.map((usage) => usage.prompt_tokens).sort());
});
