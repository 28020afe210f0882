// The structure alone. test/containers has Harbor itself load and run the tasks.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { beforeAll, expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { cliJson, library } from "../support/product.js";
import { REFERENCE, recordsSuite } from "../support/records.js";
import { imported, sweTask } from "./tasks.js";

const branchmark = library();
let suite: string;
let task: string;
beforeAll(async () => {
  ({ suite, task } = await recordsSuite(branchmark));
});

const unpacked = (...archives) =>
  archives.map((archive) => execFileSync("tar", ["-xzOf", archive], { maxBuffer: 1 << 28 })).join("");

test("a task has a separate verifier, a sidecar and a solution, and its agent is given no answer", async () => {
  const out = join(folder(), "tasks");
  const options = ["--mode", "guided", "--time", "2h", "--allow-host", "Models.example"];
  const limited = await branchmark.merge({ suites: [suite], out: folder(), time: "1m", turns: 137, tokens: 9000 });
  expect(await cliJson(["export", "harbor", limited.suite, "--out", out, ...options])).toMatchObject({
    ids: [task],
    notes: expect.arrayContaining([expect.stringContaining("9,000 tokens")]),
  });
  const inTask = (...path) => join(out, task, ...path);
  const read = (path) => readFileSync(inTask(path), "utf8");

  expect(readdirSync(out)).toEqual([".gitattributes", task]);
  const allowed = { network_mode: "allowlist", allowed_hosts: ["models.example"] };
  expect(parse(read("task.toml"))).toMatchObject({
    metadata: { kind: "reach", mode: "guided" },
    artifacts: [{ service: "tools" }],
    agent: { timeout_sec: 7200, ...allowed },
    environment: { ...allowed, mcp_servers: [{ transport: "stdio" }] },
    verifier: { environment_mode: "separate", environment: { network_mode: "no-network" } },
  });
  expect(read("instruction.md")).toMatch(/`verify`.*is_plain/s);
  expect(read("instruction.md")).toMatch(/\b137\b/);
  expect(read("solution/files/final_seed")).toBe(REFERENCE);

  const added = (dir) => [...read(`${dir}/Dockerfile`).matchAll(/^(?:ADD|COPY) (\S+)/gm)].map(([, from]) => from);
  const given = unpacked(...added("environment").map((path) => inTask("environment", path)));
  expect(given).toContain("is_plain");
  expect(given + read("instruction.md")).not.toContain(REFERENCE);
  for (const dir of ["tests", "environment/tools"]) {
    expect(added(dir)).toEqual(["package*.json", "branchmark.tar.gz", "cache/*.tar.gz", "task.tar.gz", "test.sh"]);
    expect(unpacked(inTask(dir, "task.tar.gz"))).toContain(REFERENCE);
  }
});

test.each([
  [{ mode: ["one-shot"] }, 'no mode "one-shot" with a shell'],
  [{ mode: ["guided", "feedback"] }, "reach was given two"],
  [{ allowHost: ["https://models.example/v1"] }, "without a scheme"],
  [{ base: "debian\nRUN true" }, "expected the name of an image"],
  [{ task: ["absent"] }, 'no task "absent"'],
])("%j is refused, and nothing is written", async (options, message) => {
  const out = join(folder(), "tasks");
  await expect(branchmark.export({ format: "harbor", from: suite, out, ...options })).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});

test("a task that came from Harbor is not exported again", async () => {
  const { suite: from } = await imported(branchmark, { a: sweTask("localhost/base") });
  await expect(branchmark.export({ format: "harbor", from, out: folder() })).rejects.toThrow("an image of its own");
});
