import { mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { MAX_TRANSCRIPT_BYTES } from "../../src/report/site/transcripts.js";
import { folder } from "../support/folders.js";
import { library, startCli } from "../support/product.js";
import { grades, madeUpRun } from "./made-up.js";

const branchmark = library();
const run = madeUpRun([{ results: grades("pn") }]);
const { url } = await branchmark.view([run], { port: 0 });
const { port } = new URL(url);
const [first, second] = ["task-0", "task-1"].map((task) => `${task}/${readdirSync(join(run, "trials", task))[0]}`);
const trial = (id) => fetch(`${url}api/trial?${new URLSearchParams({ run: "run", id })}`);

const statusWith = (headers) =>
  new Promise((resolve) => get(`${url}api/dataset`, { headers }, (response) => resolve(response.resume().statusCode)));

test("listens on loopback alone", () => {
  const ending = `:${Number(port).toString(16).toUpperCase().padStart(4, "0")}`;
  const sockets = readFileSync("/proc/net/tcp", "utf8")
    .split("\n")
    .map((line) => line.trim().split(/\s+/));
  const listening = sockets.filter(([, local, , state]) => local?.endsWith(ending) && state === "0A");
  expect(listening.map(([, local]) => local)).toEqual([`0100007F${ending}`]);
});

test.each([
  [{ host: "localhost:9000" }, 200],
  [{ host: "site.example" }, 403],
  [{ host: "127.0.0.1.site.example" }, 403],
  [{ "sec-fetch-site": "cross-site" }, 403],
])("a request with %j gets %i", async (headers, status) => {
  expect(await statusWith(headers)).toBe(status);
});

test("every route needs the token, which is new each time", async () => {
  const { origin, pathname } = new URL(url);
  const other = new URL((await branchmark.view([run], { port: 0 })).url).pathname;
  const query = new URLSearchParams({ run: "run", id: first });
  for (const route of ["", "api/dataset", `api/trial?${query}`, `api/replay?${query}`]) {
    expect((await fetch(url + route)).status).toBe(200);
    for (const wrong of ["/", "//", other, `${pathname.slice(0, -2)}/`]) {
      const response = await fetch(origin + wrong + route);
      expect([response.status, await response.text()]).toEqual([403, expect.stringContaining("whole address")]);
    }
  }
  expect((await fetch(url.slice(0, -1))).url).toBe(url);
  expect(Object.fromEntries((await fetch(url)).headers)).toMatchObject({
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
  });
});

test("serves nothing from outside a trial's folder", async () => {
  const outside = folder({ "inner/transcript.jsonl": '{"type":"user","text":"private"}\n' });
  symlinkSync(join(outside, "inner/transcript.jsonl"), join(run, "trials", first, "transcript.jsonl"));
  symlinkSync(join(outside, "inner"), join(run, "trials", first, "submission"));
  symlinkSync(outside, join(run, "trials/linked"));
  for (const id of ["../..", "task-0/..", "linked/inner", `${first}/submission`, ""])
    expect((await trial(id)).status).toBe(404);
  expect(await (await trial(first)).json()).toMatchObject({
    transcripts: [],
    attempts: [{ files: [] }],
    problems: [expect.stringContaining("submission/"), expect.stringContaining("leads out of its folder")],
  });
});

test("says where it cuts a transcript or a submission short", async () => {
  const dir = join(run, "trials", second);
  writeFileSync(join(dir, "transcript.jsonl"), '{"type":"user","text":"Hello"}\n');
  truncateSync(join(dir, "transcript.jsonl"), 2 * MAX_TRANSCRIPT_BYTES);
  mkdirSync(join(dir, "submission"));
  writeFileSync(join(dir, "submission/big"), Buffer.alloc(100_000));
  const { transcripts, attempts, problems } = await (await trial(second)).json();
  expect(transcripts[0].events).toEqual([{ type: "user", text: "Hello" }]);
  expect(problems).toEqual(["Only the first 32 MB of transcript.jsonl are shown, of 64 MB."]);
  expect(attempts[0].files.map(({ size, start }) => [size, atob(start).length])).toEqual([[100_000, 65_536]]);
});

test("a port that is taken, or a folder in place of the HTML file, is an error that says so", async () => {
  await expect(branchmark.view([run], { port: Number(port) })).rejects.toThrow(`Port ${port} is in use`);
  await expect(branchmark.view([run], { port: 70_000 })).rejects.toThrow("port:");
  await expect(branchmark.reportHtml([run], folder())).rejects.toThrow("not a file");
});

test("the command prints its address, and Ctrl-C ends it", async () => {
  const { child, output, done } = startCli(["view", run, "--port", "0", "--json"]);
  const address = await vi.waitFor(() => JSON.parse(output.stdout).url, { timeout: 60_000 });
  expect(await (await fetch(address)).text()).toContain("<title>Branchmark");
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 0, stderr: "" });
});
