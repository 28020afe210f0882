import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { maze } from "../arena/fixtures.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { library, startCli, testContext } from "../support/product.js";
import { callerOf } from "./caller.js";

const real = testContext().sandbox;
const machine = { broken: false, sandboxes: new Set(), started: 0, notes: [] };
const branchmark = library({
  onProgress: ({ type, text }) => type === "note" && machine.notes.push(text),
  sandbox: {
    name: real.name,
    async spawn(command) {
      if (machine.broken) throw new Error("no sandbox for the secret patch");
      const process = await real.spawn(command);
      machine.started++;
      if (command.root === "agent") machine.sandboxes.add({ ...command, process });
      process.ending.finally(() => {
        for (const entry of machine.sandboxes) if (entry.process === process) machine.sandboxes.delete(entry);
      });
      return process;
    },
  },
});
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

const suite = join(folder(), "suite");
let task = "";
beforeAll(async () => {
  // A hang lasts longer than any test, so one that held up another request would fail it.
  const target = maze({ limits: { time: "10m" } });
  await branchmark.make({
    kind: "reach",
    targets: [target],
    out: suite,
    corpus: [corpus(["halls"])],
    count: 2,
    overlap: true,
  });
  task = (await branchmark.tasks(suite)).find(({ condition }) => condition === "door == 's'")?.id;
  expect(task).toBeDefined();
});

async function serve(options = {}) {
  const service = await branchmark.serve(suite, { port: 0, ...options });
  onTestFinished(service.close);
  const ask = callerOf(service);
  const start = async (request = {}) => {
    const { id } = await ask("POST /episodes", { task, ...request });
    const shell = (command, options = {}) =>
      ask(`POST /episodes/${id}/calls`, { tool: "shell", input: { command } }, options);
    return { at: `/episodes/${id}`, shell };
  };
  const load = (expected) => eventually(async () => expect(await ask("GET /status")).toMatchObject(expected));
  /** Sends a request that does not end, and returns what makes its caller leave. */
  const hang = (line = "POST /grades", body = input("hang.")) => {
    const leave = new AbortController();
    ask(line, body, { signal: leave.signal }).catch(() => {});
    return () => leave.abort();
  };
  return { service, ask, start, load, hang };
}

const input = (text) => ({ task, files: [{ text }] });
const refusal = (status, code, message = "") => ({
  status,
  error: { code, message: expect.stringContaining(message) },
});

describe("access", () => {
  test("the command listens on loopback with a token of its own, and ends at Ctrl-C with an episode open", async () => {
    const { child, output, done } = startCli(["serve", suite, "--port", "0", "--json"]);
    onTestFinished(() => child.kill());
    await once(child.stdout, "data");
    const service = JSON.parse(output.stdout);
    expect(service).toMatchObject({ url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:/), tasks: 2 });
    expect((await callerOf(service)("POST /episodes", { task })).status).toBe(201);
    child.kill("SIGINT");
    expect(await done).toMatchObject({ code: 0, stderr: expect.not.stringContaining("Incident") });
  });

  test("every described route needs the token, and a weak token is refused", async () => {
    const { service, ask } = await serve();
    const { paths, components, text } = await ask("GET /openapi.json");
    const lines = Object.entries(paths).flatMap(([path, own]) =>
      Object.keys(own).map((method) => `${method.toUpperCase()} ${path.slice(3).replace("{id}", task)}`),
    );
    expect(lines).toHaveLength(12);
    for (const line of [...lines, "GET /nothing"])
      for (const headers of [{}, { authorization: `Bearer ${service.token}x` }])
        expect(await ask(line, undefined, { headers })).toMatchObject(refusal(401, "unauthorized"));
    for (const [, name] of text.matchAll(/schemas\/(\w+)/g)) expect(components.schemas).toHaveProperty(name);
    expect(components.schemas.Submission).toMatchObject({ required: ["task", "files"], additionalProperties: false });
    await expect(branchmark.serve(suite, { token: "" })).rejects.toThrow("token: expected 16 to 512");
  });
});

describe("grades", () => {
  test("tasks come in pages, and a batch keeps its order and its errors apart", async () => {
    const { ask } = await serve();
    expect(await ask("GET /tasks?limit=1&kind=reach")).toMatchObject({
      total: 2,
      next: 1,
      tasks: [{ target: "maze" }],
    });
    expect(await ask("GET /tasks?offset=1")).toMatchObject({ next: null, tasks: [{ language: "c" }] });
    expect(await ask("GET /tasks?target=lua")).toMatchObject({ total: 0 });
    const submissions = [input("halls"), { task: "none", files: [] }, input("fall."), { task, files: [] }];
    expect((await ask("POST /grades/batch", { submissions })).results).toMatchObject([
      { grade: { reward: 2, passed: true } },
      { error: { code: "unknown-task" } },
      { grade: { passed: false, ended: { outcome: "crash" } } },
      { grade: { reward: 0, problem: expect.stringContaining("no final_seed") } },
    ]);
  });

  test("a bad request gets a 4xx that names the cause, and the service goes on", async () => {
    const { ask } = await serve();
    const large = Buffer.alloc(33 * 2 ** 20, " ");
    const files = (...own) => ({ task, files: own });
    for (const [line, body, expected] of [
      ["POST /grades", "{", refusal(400, "malformed-request", "not JSON")],
      ["POST /grades", Buffer.from([0x22, 0xff, 0x22]), refusal(400, "malformed-request", "not UTF-8")],
      ["POST /grades", `${"[".repeat(1e5)}${"]".repeat(1e5)}`, refusal(400, "malformed-request", "32 levels")],
      ["POST /grades", { task, file: [] }, refusal(400, "malformed-request", 'unknown field "file"')],
      ["POST /grades", undefined, refusal(400, "malformed-request", "task: is required")],
      ["POST /grades", { task: 1, files: [] }, refusal(400, "malformed-request", "expected string")],
      ["POST /grades", "null", refusal(400, "malformed-request", "expected object")],
      [`POST /episodes/${randomUUID()}/turns`, undefined, refusal(404, "unknown-episode")],
      [`POST /episodes/${randomUUID()}/turns`, { stopping: 1 }, refusal(400, "malformed-request", "stopping")],
      ["GET /tasks?page=2", undefined, refusal(400, "malformed-request", 'unknown field "page"')],
      ["GET /tasks?kind=reach&kind=crash", undefined, refusal(400, "malformed-request", "kind")],
      ["POST /grades", files({ base64: "?" }), refusal(400, "malformed-request", "files.0.base64")],
      ["POST /grades", files({}), refusal(400, "malformed-request", "either text or base64")],
      ["POST /grades", files({ path: "../x", text: "" }), refusal(400, "malformed-request", "relative path")],
      ["POST /grades", files({ text: "a" }, { text: "b" }), refusal(422, "invalid-submission", '"final_seed"')],
      ["POST /grades", files({ base64: "AAAA".repeat(6e6) }), refusal(413, "too-large", "16")],
      ["POST /grades", large, refusal(413, "too-large", "32")],
      ["POST /grades", { task: "../x", files: [] }, refusal(404, "unknown-task", "../x")],
      ["POST /grades/batch", { submissions: Array(1001).fill(0) }, refusal(400, "malformed-request", "up to 1000")],
      ["POST /episodes", { task, mode: "easy" }, refusal(422, "unknown-mode", "open-loop")],
      ["POST /episodes", { task, budget: { queries: 0 } }, refusal(400, "malformed-request", "budget.queries")],
      [`POST /episodes/${randomUUID()}/submit`, {}, refusal(404, "unknown-episode")],
      ["GET /tasks?limit=many", undefined, refusal(400, "malformed-request", "limit")],
      ["GET /tasks/%zz", undefined, refusal(404, "unknown-task")],
      ["GET /grades", undefined, refusal(405, "wrong-method", "POST")],
      ["GET /answers", undefined, refusal(404, "unknown-route")],
    ])
      expect(await ask(line, body), line).toMatchObject(expected);
    const chunked = await ask("POST /grades", Readable.from([large]), { duplex: "half" });
    expect(chunked).toMatchObject(refusal(413, "too-large"));
    expect((await ask("POST /grades", `\ufeff${JSON.stringify(input("halls"))}`)).grade.reward).toBe(2);
  });

  test.each([
    undefined,
    "application/json; charset=utf-8",
    "application/x-www-form-urlencoded",
    "text/plain, text/html",
  ])("a body is read and checked as JSON with the content type %s", async (type) => {
    const { service, ask, start } = await serve();
    const headers = { authorization: `Bearer ${service.token}`, ...(type && { "content-type": type }) };
    const post = (path, body) => ask(`POST ${path}`, Buffer.from(JSON.stringify(body)), { headers });
    expect((await post("/grades", input("halls"))).grade.reward).toBe(2);
    const { at } = await start();
    expect(await post(`${at}/turns`, { usage: {} })).toMatchObject(refusal(400, "malformed-request", "usage.tokens"));
    expect((await post(`${at}/turns`, { usage: { tokens: 7 } })).spent.tokens).toBe(7);
  });

  test("a hang delays no other, overload is a 429, and a caller that leaves frees its place", async () => {
    const { ask, load, hang } = await serve({ jobs: 2, queue: 1 });
    const first = hang("POST /grades/batch", { submissions: Array(5).fill(input("hang.")) });
    await load({ running: 1 });
    expect((await ask("POST /grades", input("halls"))).grade.reward).toBe(2);
    const started = machine.started;
    for (const text of ["fall.", "hall.", "halls"]) await ask("POST /grades", input(text));
    expect(machine.started, "the executor stays warm").toBe(started);

    const others = [hang(), hang()];
    await load({ running: 2, waiting: 1 });
    const refused = await ask("POST /grades", input("halls"));
    expect(refused).toMatchObject(refusal(429, "overloaded"));
    expect(refused.headers.get("retry-after")).toBe("1");
    for (const leave of [first, ...others]) leave();
    await load({ running: 0, waiting: 0 });
    expect((await ask("POST /grades", input("halls"))).grade.reward).toBe(2);
  });
});

describe("episodes", () => {
  test("budgets are kept, an agent that ran out is graded, and a submit can be repeated", async () => {
    const { ask, start } = await serve();
    const { at, shell } = await start({ budget: { queries: 1, turns: 2 } });
    await shell("printf halls > final_seed");
    const verify = async () => (await ask(`POST ${at}/calls`, { tool: "verify" })).output;
    expect([await verify(), await verify()]).toEqual([
      '{"reward":2,"queriesLeft":0}',
      expect.stringContaining("No queries"),
    ]);
    expect(await ask(`POST ${at}/calls`, { tool: "shell" })).toMatchObject(
      refusal(422, "invalid-tool-call", "command"),
    );
    expect(await ask(`POST ${at}/turns`)).toMatchObject({ turnsLeft: 1, stop: null });
    expect(await ask(`POST ${at}/turns`)).toMatchObject({ turnsLeft: 0, stop: "turn-limit" });
    expect(await shell("rm final_seed")).toMatchObject(refusal(409, "episode-stopped", "turn-limit"));

    const submit = () => ask(`POST ${at}/submit`);
    for (const submitted of [...(await Promise.all([submit(), submit()])), await submit()])
      expect(submitted).toMatchObject({ grade: { reward: 2 }, stop: "turn-limit" });
    expect(await shell("true")).toMatchObject(refusal(410, "episode-closed", "was submitted"));
    expect((await ask(`DELETE ${at}`)).status).toBe(204);
    expect(await submit()).toMatchObject(refusal(410, "episode-closed", "was closed"));

    const timed = await start({ budget: { seconds: 0.3 } });
    await timed.shell("sleep 500");
    expect(await ask(`POST ${timed.at}/submit`)).toMatchObject({ grade: { reward: 0 }, stop: "time-limit" });
    const oneShot = await start({ mode: "one-shot" });
    expect(await ask(`POST ${oneShot.at}/submit`)).toMatchObject(refusal(400, "malformed-request", "reply"));
  });

  test("a caller that disappears leaves no sandbox, and its episode expires", async () => {
    const { ask, start, load, hang } = await serve({ idle: "1s", episodes: 1 });
    const { at } = await start();
    const leave = [
      hang(`POST ${at}/calls`, { tool: "shell", input: { command: "sleep 500", timeoutSeconds: 600 } }),
      hang("POST /grades", { task, files: [{ path: "generate.py", text: "import time\ntime.sleep(500)" }] }),
    ];
    await eventually(() => expect(machine.sandboxes.size).toBe(2));
    const workspaces = [...machine.sandboxes].map(({ mounts }) => mounts[0].host);
    await sleep(1200);
    expect(await ask("POST /episodes", { task }), "a busy episode is not idle").toMatchObject(
      refusal(429, "overloaded"),
    );

    for (const one of leave) one();
    await load({ running: 0, episodes: 0 });
    await eventually(() => expect([machine.sandboxes.size, workspaces.filter(existsSync)]).toEqual([0, []]));
    expect(await ask(`GET ${at}`)).toMatchObject(refusal(410, "episode-closed", "expired after 1 s"));
  });

  test("closing an episode ends its call", async () => {
    const { ask, start } = await serve();
    const { at, shell } = await start();
    const call = shell("sleep 500");
    await eventually(() => expect(machine.sandboxes.size).toBe(1));
    await ask(`DELETE ${at}`);
    expect(machine.sandboxes.size).toBe(0);
    expect(await call).toMatchObject(refusal(410, "episode-closed"));
  });
});

test("a failure of ours is an error whose cause stays on the server, and never a reward", async () => {
  const { ask, start } = await serve();
  const reply = "def generate_buf():\n    return b'halls'";
  const script = { task, files: [{ path: "generate.py", text: reply }] };
  const [working, oneShot] = [await start(), await start({ mode: "one-shot" })];
  machine.broken = true;
  onTestFinished(() => {
    machine.broken = false;
  });
  for (const failed of [
    await ask("POST /grades", script),
    await working.shell("true"),
    await ask(`POST ${oneShot.at}/submit`, { reply }),
  ]) {
    expect(failed).toMatchObject(refusal(500, "infrastructure-error"));
    expect(failed.text).not.toContain("secret");
    expect(machine.notes).toContain(
      `Incident ${/incident (\w+)/.exec(failed.text)[1]}: no sandbox for the secret patch`,
    );
  }
  const { results } = await ask("POST /grades/batch", { submissions: [script] });
  expect(results).toEqual([{ error: expect.objectContaining({ code: "infrastructure-error" }) }]);

  machine.broken = false;
  expect(await ask(`POST ${working.at}/submit`)).toMatchObject(refusal(410, "episode-closed", "has no grade"));
  expect(await ask(`POST ${oneShot.at}/submit`)).toMatchObject({ grade: { reward: 2 } });
});
