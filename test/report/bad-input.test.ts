import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";
import { grades, madeUpRun, ownWarnings } from "./made-up.js";

const branchmark = library();

test("an empty folder gives a report that says so, and a folder of something else an error", async () => {
  expect(await branchmark.report([folder()])).toMatchObject({
    rows: [],
    warnings: [expect.stringMatching(/is empty/)],
  });
  await expect(branchmark.report([folder({ "a.txt": "" })])).rejects.toThrow("is not a run");
  await expect(branchmark.report([join(folder(), "gone")])).rejects.toThrow("does not exist");
});

test("an unfinished run says how much is missing", async () => {
  const run = madeUpRun([{ results: grades("pn..") }, { agent: "late", results: grades("....") }]);
  const report = await branchmark.report([run]);
  expect(report.rows).toMatchObject([
    { trials: 2, pending: 2, passRate: 0.5 },
    { trials: 0, pending: 4, passRate: null },
  ]);
  expect(ownWarnings(report)).toEqual([
    expect.stringContaining("2 trials not"),
    expect.stringContaining("4 trials not"),
  ]);
});

describe("one trial file", () => {
  function spoilt(spoil) {
    const run = madeUpRun([{ results: grades("npp") }]);
    const task = join(run, "trials/task-0");
    const path = join(task, readdirSync(task)[0], "trial.json");
    spoil(path, readFileSync(path, "utf8"));
    return { run, path };
  }
  const edit = (change) => (path, text) => writeFileSync(path, change(text));

  test.each([
    ["cut short", edit((text) => text.slice(0, 100)), "not JSON"],
    ["empty", edit(() => ""), "not JSON"],
    ["deeply nested", edit(() => `${"[".repeat(5000)}${"]".repeat(5000)}`), "nests"],
    ["from a later version", edit((text) => text.replace('"version": 2', '"version": 9')), "Upgrade"],
    ["out of range", edit((text) => text.replaceAll('"normalized": 0', '"normalized": 7')), "normalized"],
    ["of a stranger", edit((text) => text.replace('"agent": "builtin"', '"agent": "x"')), "not in run.json"],
    ["another trial's", edit((text) => text.replace('"id": "task-0', '"id": "task-1')), "the record of"],
    ["a folder", (path) => [rmSync(path), mkdirSync(path)], "not a regular file"],
  ])("that is %s is named and left out", async (_, spoil, cause) => {
    const { run, path } = spoilt(spoil);
    const report = await branchmark.report([run]);
    expect(report.rows).toMatchObject([{ trials: 2, pending: 1, passRate: 1 }]);
    expect(report.warnings.find((it) => it.includes(path))).toContain(cause);
  });

  test("that Windows saved is read", async () => {
    const { run } = spoilt(edit((text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le")));
    expect((await branchmark.report([run])).rows).toMatchObject([{ trials: 3, passRate: 2 / 3 }]);
  });

  test("does not count twice when its folder is copied, or its run is named twice", async () => {
    const { run } = spoilt((path) => cpSync(join(path, ".."), `${join(path, "..")} copy`, { recursive: true }));
    expect((await branchmark.report([run, `${run}/`])).rows).toMatchObject([{ trials: 3 }]);
  });
});

test("runs of one suite share a board, and those of different suites are ranked apart with a warning", async () => {
  const run = (name, id, letters) => madeUpRun([{ results: grades(letters) }], { name, suite: { id, path: "gone" } });
  const [first, second, other] = [run("first", "a", "pn"), run("second", "a", "pp"), run("other", "b", "pp")];
  const together = await branchmark.report([first, second]);
  expect(together.rows.map(({ name }) => name)).toEqual(["builtin in second", "builtin in first"]);
  expect(ownWarnings(together)).toEqual([]);

  const apart = await branchmark.report([first, other]);
  expect(apart.rows.map(({ board }) => board)).toEqual(["reach-1", "reach-2"]);
  expect(apart.boards.flatMap(({ comparisons }) => comparisons)).toEqual([]);
  expect(ownWarnings(apart)).toEqual([expect.stringContaining("different suites")]);
});

describe("ranked trials", () => {
  const warningsOn = async (...contestants) =>
    ownWarnings(await branchmark.report([madeUpRun(contestants.map((it) => ({ results: grades("pn"), ...it })))]));
  const [a, b] = [{ model: "x/a" }, { model: "x/b" }];

  test.each([
    [{ versions: [{ clang: "19" }] }, { versions: [{ clang: "20" }] }, "clang: 19 for builtin x/a; 20 for builtin x/b"],
    [{ versions: [{ node: "20" }, { node: "22" }] }, {}, "node: 20 for builtin x/a; 22 for builtin x/a"],
    [{ budget: { seconds: 60 } }, {}, "seconds: 60 for builtin x/a; 100 for builtin x/b"],
    [{ settings: { temperature: "0" } }, { agent: "codex" }, "temperature: 0 for builtin x/a; not set for codex x/b"],
    [{ settings: { taskPrompts: "1" } }, { agent: "codex", settings: { taskPrompts: "2" } }, "taskPrompts: 1 for"],
    [{ settings: { agentPrompts: "1" } }, { settings: { agentPrompts: "2" } }, "agentPrompts: 1 for"],
    [{ settings: { endpoint: "http://private" } }, { ...a, effort: "low" }, "endpoint: address 1 for builtin x/a; not"],
    [{}, { results: grades("pnp") }, "not all run on the same tasks"],
  ])("that differ as %j and %j are warned of", async (first, second, warning) => {
    expect(await warningsOn({ ...a, ...first }, { ...b, ...second })).toEqual([expect.stringContaining(warning)]);
  });

  test("may differ in what belongs to an agent, a model or a baseline", async () => {
    expect(
      await warningsOn(
        { ...a, settings: { agentPrompts: "1", price: "1" }, versions: [{ node: "20", ai: "6" }] },
        { ...b, agent: "codex", settings: { agentPrompts: "2", endpoint: "x" }, versions: [{ node: "20" }] },
        { agent: "fuzzer", budget: { seconds: 5 } },
      ),
    ).toEqual([]);
  });
});
