// A run that is killed again and again while its provider misbehaves must end as a calm one does.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { readRun } from "../../src/runs/store.js";
import { seedFrom } from "../../src/support/hash.js";
import { fail, MODELS, serving } from "../agents/fixtures.js";
import { OWN_COMMAND, ownFolder } from "../programs/own.js";
import { folder } from "../support/folders.js";
import { processesWith } from "../support/processes.js";
import { cliJson, startCli } from "../support/product.js";

/** Their rewards differ, so a grade that went to the wrong trial would show. */
const INPUTS = ["RFLtak", "RFLtab", "RFN1", "RFL[[tab"];

async function provider(mark, troubled) {
  const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 10, journalMaxEntries: 1 });
  mock.addFixture({
    match: { predicate: () => true },
    response({ messages, model }) {
      const input =
        INPUTS[
          Math.max(
            0,
            MODELS.findIndex((name) => name.endsWith(`/${model}`)),
          )
        ];
      const turns = [
        ["shell", { command: `sleep ${mark} >&- 2>&- & printf '${input}' > final_seed` }],
        ["verify", {}],
      ];
      const [name, given] = turns[messages.filter(({ role }) => role === "assistant").length] ?? [];
      return name
        ? { toolCalls: [{ name, arguments: JSON.stringify(given) }], finishReason: "stop" }
        : { content: "That is all that I can do." };
    },
  });
  const url = await mock.start();
  onTestFinished(() => mock.stop());
  const troubles = { 429: 0, 500: 0, broken: 0 };
  const server = await serving(async (response, request, count) => {
    const trouble = troubled ? Object.keys(troubles)[seedFrom("trouble", count) % 12] : undefined;
    if (trouble) troubles[trouble]++;
    if (Number(trouble)) return fail(response, Number(trouble), "Try later");
    const reply = await fetch(url + request.url, { method: "POST", body: request.body });
    const text = await reply.text();
    response.writeHead(200, { "content-type": reply.headers.get("content-type"), "retry-after-ms": "1" });
    if (!trouble) return response.end(text);
    response.write(text.slice(0, seedFrom("cut", count) % text.length), () =>
      count % 2 ? response.destroy() : response.end(),
    );
  });
  return { ...server, troubles };
}

/** Five contestants take `samples` of each of the suite's tasks. Returns what happened. */
export async function survivesUpheaval({ suite, tasks }, samples, kills) {
  const total = 5 * tasks.length * samples;
  const [mark, cache] = [`9${Date.now()}`, join(folder(), "cache")];
  const own = { agents: [{ command: OWN_COMMAND, dir: ownFolder() }], models: [MODELS[3]] };
  const matrix = join(
    folder({ matrix: stringify({ agents: ["builtin"], models: MODELS, samples, jobs: 4, include: [own] }) }),
    "matrix",
  );
  const start = ({ env }) => {
    const out = join(folder(), "run");
    return {
      out,
      command: [["run", suite, "--matrix", matrix, "--out", out], { env: { ...env, BRANCHMARK_CACHE: cache } }],
    };
  };
  const trialsIn = async ({ out }) => {
    const { trials = [], damaged = [] } = await readRun(out).catch(() => ({}));
    expect(damaged).toEqual([]);
    return trials;
  };
  const noProcessIsLeft = () =>
    vi.waitFor(() => expect([...processesWith(cache), ...processesWith(mark)]).toEqual([]), { timeout: 30_000 });

  const calm = start(await provider(mark, false));
  await cliJson(...calm.command);

  const server = await provider(mark, true);
  const rough = start(server);
  let finished = [];
  for (let kill = 1; kill <= kills; kill++) {
    const { child, done } = startCli(...rough.command);
    // A trial makes three calls or more, so the run cannot be over before the last kill.
    const share = Math.floor((1.5 * total) / kills);
    const due = server.requests.length + share + (seedFrom("calls", kill) % share);
    const hasGraded = async () => (await trialsIn(rough)).some(({ status }) => status === "graded");
    // The last kill also waits for a finished trial, so that there is one to reuse however slow grading is.
    const isDue = async () => server.requests.length >= due && (kill < kills || (await hasGraded()));
    await vi.waitUntil(() => child.exitCode !== null || isDue(), { timeout: 200_000, interval: 2 });
    await sleep(seedFrom("moment", kill) % 30);
    child.kill("SIGKILL");
    const { code, stderr } = await done;
    expect(code, stderr).toBeNull();
    await noProcessIsLeft();
    const trials = await trialsIn(rough);
    expect(trials).toEqual(expect.arrayContaining(finished));
    finished = trials.filter(({ status }) => status === "graded");
  }
  expect(await cliJson(...rough.command)).toMatchObject({ trials: total, reused: finished.length, errors: 0 });
  await noProcessIsLeft();

  const trials = await trialsIn(rough);
  const results = (all) => all.map(({ id, attempts }) => [id, attempts.map(({ stop, grade }) => [stop, grade])]);
  expect(trials).toHaveLength(total);
  expect(trials).toEqual(expect.arrayContaining(finished));
  expect(results(trials)).toEqual(results(await trialsIn(calm)));
  expect(new Set(trials.map(({ grade }) => grade.reward)).size).toBeGreaterThan(2);
  expect(Math.min(finished.length, ...Object.values(server.troubles))).toBeGreaterThan(0);
  return { trials: total, finishedAtLastKill: finished.length, calls: server.requests.length, ...server.troubles };
}
