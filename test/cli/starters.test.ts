import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isNative } from "../../src/languages/native/definition.js";
import { catalogManifests } from "../../src/loading/manifest.js";
import { Suite } from "../../src/suites/suite.js";
import { groupBy } from "../../src/support/collections.js";
import { starterNames } from "../../src/support/starters.js";
import { folder } from "../support/folders.js";
import { cli, cliJson, library, testContext } from "../support/product.js";

const branchmark = library();
const context = testContext();

// Runs name these suites and do not copy them. New tasks go into a starter with a new name.
const RELEASED = {
  "starter:arena": ["7679dace-8aa2-4438-bda6-c831ead492f1", 3],
  "starter:crash": ["624019af-4aae-4c48-a875-ace188cb87bc", 16],
  "starter:hard-arena": ["2d1f9d81-13d0-4f86-8caf-4063fa6d6c46", 5],
  "starter:hard-crash": ["5e56ee4a-3ae0-4069-9039-fe6c89e54de2", 5],
  "starter:hunt": ["23f04115-e893-4b8c-899a-3277b4e5fa7b", 3],
  "starter:reach": ["be4ab028-b7f0-45a2-87b8-47b76a1946c0", 555],
  "starter:witness": ["f6c95ca9-b46f-4a48-9aa8-bfdf80b3e49f", 20],
  "starter:witness-omissions": ["1bab53c2-51d4-43f9-b827-0f1c3ef874cb", 21],
};

test("each starter is the suite that was released under its name, whole", async () => {
  expect(starterNames()).toEqual(Object.keys(RELEASED));
  for (const [name, released] of Object.entries(RELEASED)) {
    const suite = await Suite.open(name);
    expect([suite.id, suite.ids.length]).toEqual(released);
    for (const id of suite.ids) expect((await suite.load(context, id)).task.proven).toBe(true);
  }
});

test("the reach starter has 15 tasks of each program, and the catalog describes each", async () => {
  const native = (await catalogManifests()).filter(isNative);
  expect(native.length).toBeGreaterThanOrEqual(33);
  expect(native.filter((one) => !(one.domain && one.description && one.inputFormat))).toEqual([]);
  const tasks = groupBy(await branchmark.tasks("starter:reach"), ({ target }) => target);
  expect(native.map(({ name }) => [name, tasks.get(name)?.length])).toEqual(native.map(({ name }) => [name, 15]));
});

test("the hard arena starter has a budget of tokens, and keeps its inputs as recipes alone", async () => {
  const suite = await Suite.open("starter:hard-arena");
  expect(suite.budgetOf("arena").tokens).toBe(2_000_000);
  for (const id of suite.ids)
    expect([...(await suite.load(context, id)).secrets.keys()]).toEqual(["baseline-1.recipes", "reference-1.recipes"]);
});

test("the hard crash starter has a budget of tokens, many hard faults, and its references as recipes alone", async () => {
  const suite = await Suite.open("starter:hard-crash");
  expect(suite.budgetOf("crash").tokens).toBe(2_000_000);
  for (const id of suite.ids) {
    const { task, secrets } = await suite.load(context, id);
    expect([task.easy, task.injections.length > 20]).toEqual([undefined, true]);
    expect([...secrets.keys()].filter((name) => name.startsWith("reference"))).toEqual(["references.packed"]);
  }
});

test("a run of a starter holds no path, and is reported, regraded and exported after it has moved", async () => {
  const [first, moved] = [join(folder(), "run"), join(folder(), "moved")];
  const ran = await cliJson(["run", "starter:reach", "--target", "cjson", "--agent", "oracle", "--out", first]);
  expect(ran).toMatchObject({ trials: 15, errors: 0 });
  renameSync(first, moved);
  expect(JSON.parse(readFileSync(join(moved, "run.json"), "utf8")).suite.path).toBe("starter:reach");
  expect(await branchmark.report([moved])).toMatchObject({ rows: [{ passRate: 1 }], warnings: [] });
  expect(await branchmark.regrade(moved)).toMatchObject({ regraded: 15, changed: [] });
  const [archive, copy] = [join(folder(), "run.tar.gz"), join(folder(), "copy")];
  await branchmark.export({ format: "run", from: moved, out: archive });
  await branchmark.import({ format: "run", from: archive, out: copy });
  expect((await Suite.open(join(copy, "suite"))).id).toBe(RELEASED["starter:reach"][0]);
});

test("make keeps off a starter's tasks", async () => {
  const make = (target) => [
    "make",
    "reach",
    target,
    "--count",
    "1",
    "--time",
    "2s",
    "--exclude",
    "starter:arena",
    "--out",
    folder(),
  ];
  expect(await cliJson(make("cjson"))).toMatchObject({ tasks: 1 });
  expect(await cli(make("lua"))).toMatchObject({ code: 1, stderr: expect.stringContaining("about all of lua") });
});

test.each([
  [["tasks", "starter:other"], `Choose from: ${Object.keys(RELEASED).join(", ")}`],
  [["tasks", "starter:../catalog"], "Unknown starter suite"],
  [
    ["run", "starter:reach", "--target", "jsoup", "--agent", "nop", "--out", "run"],
    'Unknown target of starter:reach "jsoup"',
  ],
  [["check", "starter:crash", "--target", "lau"], 'Unknown target of starter:crash "lau"'],
  [["make", "reach", "cjson", "--out", "starter:reach"], "cannot be changed"],
  [["merge", "starter:crash", "--out", "starter:reach"], "cannot be changed"],
  [["calibrate", "starter:crash", "run"], "cannot be changed"],
])("refuses %j", async (args, message) => {
  expect(await cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
