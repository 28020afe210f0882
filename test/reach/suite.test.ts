import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, cliJson, library } from "../support/product.js";
import { recordsSuite, recordsTarget } from "../support/records.js";

const branchmark = library();
const input = join(folder({ input: "RFLtak" }), "input");
const made = await recordsSuite(branchmark);

function copy() {
  const dir = join(folder(), "copied suite");
  cpSync(made.suite, dir, { recursive: true });
  return dir;
}
const edit = (path, change) => writeFileSync(path, change(readFileSync(path, "utf8")));
const jsonFiles = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(dir, name));

test("a suite works from another folder with an empty cache, and names no local path", async () => {
  const env = { BRANCHMARK_CACHE: folder() };
  expect(await cliJson(["grade", copy(), made.task, input], { env })).toMatchObject({
    passed: true,
    reward: 2,
    normalized: 1,
    outcome: "pass",
  });
  for (const path of jsonFiles(made.suite)) {
    const text = readFileSync(path, "utf8");
    expect(JSON.parse(text)).toMatchObject({ format: expect.stringMatching(/^branchmark\./), version: 1 });
    expect(text).not.toContain("branchmark test");
  }
});

test("its JSON can be saved on Windows", async () => {
  const suite = copy();
  for (const path of jsonFiles(suite)) edit(path, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`);
  expect(await branchmark.grade(suite, made.task, input)).toMatchObject({ passed: true });
});

const flip = (text) => text.replace('"direction": false', '"direction": true');
test.each([
  ["a cut-off index", "suite.json", (path) => edit(path, (text) => text.slice(0, 50)), "is damaged: it is not JSON"],
  [
    "an index from a later release",
    "suite.json",
    (path) => edit(path, (text) => text.replace(/"version": \d+/, '"version": 99')),
    "Upgrade Branchmark",
  ],
  [
    "a task id that is a path",
    "suite.json",
    (path) => edit(path, (text) => text.replace('"records-', '"../records-')),
    "tasks.0.id",
  ],
  ["a missing task", "tasks/TASK.json", rmSync, "is missing"],
  [
    "a task without a field",
    "tasks/TASK.json",
    (path) => edit(path, (text) => text.replace('"direction"', '"way"')),
    "direction: is required",
  ],
  ["an edited task", "tasks/TASK.json", (path) => edit(path, flip), "is damaged"],
  ["a missing reference", "private/tasks/TASK/reference", rmSync, "is missing"],
  ["an edited reference", "private/tasks/TASK", (path) => appendFileSync(join(path, "reference"), "x"), "is damaged"],
  ["an edited source", "targets/records", (path) => appendFileSync(join(path, "source/records.c"), "\n"), "is damaged"],
])("%s is one message that names the file, and no grade", async (_, name, damage, message) => {
  const suite = copy();
  const path = join(suite, name.replace("TASK", made.task));
  damage(path);
  const { code, stdout, stderr } = await cli(["grade", suite, made.task, input, "--json"]);
  expect({ code, stdout, lines: stderr.trim().split("\n").length }).toEqual({ code: 1, stdout: "", lines: 1 });
  expect(stderr).toContain(path);
  expect(stderr).toContain(message);
});

test("make adds to nothing but a suite, and mixes no two versions of a target", async () => {
  const make = (out, target) =>
    branchmark.make({ kind: "reach", targets: [target], out, corpus: [corpus(["RFN2"])], count: 9 });
  const mine = folder({ "notes.txt": "mine" });
  await expect(make(mine, recordsTarget())).rejects.toThrow("is not a suite");
  expect(readdirSync(mine)).toEqual(["notes.txt"]);
  const suite = copy();
  await expect(make(suite, recordsTarget({ limits: { time: "2s" } }))).rejects.toThrow("another version of records");
  expect(await branchmark.tasks(suite)).toEqual(made.tasks);
});

test("after a failed build, the mended target goes into the same suite", async () => {
  const out = join(folder(), "suite");
  const make = (target) => branchmark.make({ kind: "reach", targets: [target], out, corpus: [corpus(["RFN2"])] });
  await expect(make(recordsTarget({ build: "echo no such header; false" }))).rejects.toThrow("no such header");
  expect(await make(recordsTarget())).toMatchObject({ tasks: 1 });
});
