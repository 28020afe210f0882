import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { maze } from "../arena/fixtures.js";
import { corpus, fixtureSources } from "../support/fixtures.js";
import { cli, cliJson, library, targetFolder } from "../support/product.js";
import { recordsTarget, timedCorpus } from "../support/records.js";
import { fresh, functionsOf, suiteCommands } from "./commands.js";
import { overlap } from "./overlap.js";

const branchmark = library();
const { make, merge, split } = suiteCommands(branchmark);

const FINDS = { RFN2: 0, RFN3: 1, "RFF f": 2, RFLtab: 10, "RFL[[tab": 20, "RFL[[tak": 30 };
const mine = (target, options) =>
  make("reach", target, { corpus: [timedCorpus(FINDS)], count: 50, overlap: true, ...options });

const suites = {};
beforeAll(async () => {
  suites.records = await mine(recordsTarget());
  // Another name, another file name and other lines.
  const { "records.c": code, ...rest } = fixtureSources("records");
  suites.release = await mine(targetFolder({ ...rest, "reader.c": `// Version 2\n${code}` }, { name: "reader" }));
  suites.maze = await make("reach", maze(), { corpus: [corpus(["halls", "hallc", "jump1"])], count: 4, overlap: true });
});

describe("split", () => {
  test("the command writes two whole suites, which grade as the first did", async () => {
    const out = fresh();
    const result = await cliJson(["split", suites.records, "--by", "function", "--test-share", "0.4", "--out", out]);
    expect(readdirSync(out)).toEqual(["test", "train"]);
    const [train, held] = [await branchmark.tasks(join(out, "train")), await branchmark.tasks(join(out, "test"))];
    expect([result.train.tasks, result.test.tasks]).toEqual([train.length, held.length]);
    expect(new Set([...train, ...held])).toEqual(new Set(await branchmark.tasks(suites.records)));
    expect(overlap(train, held)).toEqual(["program"]);

    expect(readdirSync(join(out, "train/private"), { recursive: true }).join()).not.toContain(held[0].id);
    expect(existsSync(join(out, "train/private/work", "records"))).toBe(false);
    const reference = join(out, "test/private/tasks", held[0].id, "reference");
    expect(await branchmark.grade(join(out, "test"), held[0].id, reference)).toMatchObject({ passed: true });
  });

  test("a program stays one under another name and in another release", async () => {
    const both = await merge(suites.records, suites.release);
    for (const seed of [1, 2, 3]) {
      const [train, held] = await split(both, "function", { seed, testShare: 0.5 });
      expect([...functionsOf(train)].filter((name) => functionsOf(held).has(name))).toEqual([]);
    }
    await expect(split(both, "program")).rejects.toThrow("all its tasks are from one program, reader = records.");
    const parts = await split(await merge(both, suites.maze), "program");
    expect(parts.map((tasks) => [...new Set(tasks.map(({ target }) => target))])).toEqual([
      ["records", "reader"],
      ["maze"],
    ]);
  });

  test("an arena task takes its program with it", async () => {
    const arena = await make("arena", maze(), { corpus: [corpus(["hall."])], referenceTime: 0 });
    await expect(split(await merge(arena, suites.maze), "function")).rejects.toThrow(/maze-\w+ is about all of maze/);
    await expect(make("reach", maze(), { exclude: [arena] })).rejects.toThrow("An excluded task is about all of maze");
    await expect(make("arena", maze(), { exclude: [suites.maze] })).rejects.toThrow("No arena task could be made");
  });

  test("a wrong request or a damaged suite writes nothing", async () => {
    const damaged = await merge(suites.records);
    const [{ id }] = await branchmark.tasks(damaged);
    rmSync(join(damaged, "private/tasks", id, "reference"));
    const out = fresh();
    for (const [request, problem] of [
      [{ by: "file" }, "by: expected program, function or family"],
      [{ testShare: 1 }, "testShare: must be above 0 and below 1"],
      [{ suite: damaged }, "reference is missing"],
      [{ out: suites.maze }, "already holds something"],
    ])
      await expect(branchmark.split({ suite: suites.records, by: "function", out, ...request })).rejects.toThrow(
        problem,
      );
    expect(existsSync(out)).toBe(false);
  });
});

describe("merge", () => {
  test("a task comes once, even under another name of its target, and the same command adds nothing", async () => {
    const { length } = await branchmark.tasks(suites.records);
    const renamed = await mine(recordsTarget({ name: "reader" }), { count: 3 });
    const command = ["merge", suites.records, renamed, suites.maze, suites.records, "--out", fresh()];
    expect(await cliJson(command)).toMatchObject({ tasks: length + 4, added: length + 4, duplicates: length + 3 });
    expect(await branchmark.merge({ suites: [renamed, suites.maze], out: command.at(-1) })).toMatchObject({
      tasks: length + 4,
      added: 0,
    });
  });

  test("two versions of a target are refused, and the suite stays as it was", async () => {
    const other = await mine(recordsTarget({ inputFormat: "Another." }), { count: 1 });
    const out = await merge(suites.records);
    const before = readFileSync(join(out, "suite.json"), "utf8");
    await expect(branchmark.merge({ suites: [suites.maze, other], out })).rejects.toThrow(
      "different versions of records",
    );
    expect(readFileSync(join(out, "suite.json"), "utf8")).toBe(before);
  });
});

describe("make --exclude", () => {
  test("reach tasks fill their count from other functions, though the target has another name", async () => {
    const train = await mine(recordsTarget(), { count: 3 });
    const out = fresh();
    const flags = ["--corpus", timedCorpus(FINDS), "--count", "3", "--exclude", train, "--out", out];
    expect(await cli(["make", "reach", recordsTarget({ name: "reader" }), ...flags])).toMatchObject({ code: 0 });
    const [known, made] = [functionsOf(await branchmark.tasks(train)), await branchmark.tasks(out)];
    expect(made.map((task) => known.has(task.function))).toEqual([false, false, false]);

    await mine(recordsTarget({ name: "reader" }), { out, count: 100 });
    expect((await branchmark.tasks(out)).filter((task) => known.has(task.function))).toEqual([]);

    await expect(mine(recordsTarget(), { out: train, exclude: [suites.records] })).rejects.toThrow("Use a new suite");
    await expect(mine(recordsTarget(), { exclude: [fresh()] })).rejects.toThrow("does not exist");
    renameSync(train, fresh());
    await expect(mine(recordsTarget({ name: "reader" }), { out })).rejects.toThrow("is kept apart from another suite");
  });
});
