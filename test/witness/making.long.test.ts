import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Branchmark } from "../../src/index.js";
import { BUG_TYPES, bucketOf } from "../../src/kinds/witness/taxonomy.js";
import { javaRewriter } from "../../src/languages/java/rewriting/rewriter.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { cli, library } from "../support/product.js";
import { javaFolder, STOCK, witnessSuite } from "../support/stock.js";

useSharedMavenRepository();
const branchmark = library();
const target = javaFolder();
const names = (kinds) => kinds.map(({ name }) => name).sort();
const only = (...paths) => Object.fromEntries(paths.map((path) => [path, STOCK[path]]));
const PUBLISHED = names(BUG_TYPES.slice(0, 10));

test("Java has every published bug type and operator, and the buckets have the published bounds", () => {
  expect(names(javaRewriter.bugTypes)).toEqual(expect.arrayContaining(PUBLISHED));
  expect([1, 40, 41, 70, 71, 120, 121, 150, 151].map(bucketOf).join(" ")).toBe(
    "short short mid-short mid-short mid-long mid-long long long very-long",
  );
});

test("spreads tasks over bug types and depths, and accounts for every candidate", async () => {
  const { made, tasks } = await witnessSuite(branchmark, { count: 10, depth: [0, 1], bugType: PUBLISHED }, target);
  expect([...new Set(tasks.map((task) => task.bugType))].sort()).toEqual(PUBLISHED);
  expect(tasks.filter((task) => task.depth === 1).length).toBeGreaterThan(3);
  expect(tasks.filter((task) => task.depth === 0).length).toBeGreaterThan(3);
  const { candidates, kept, dropped } = made.targets[0].yield;
  expect([kept, Object.values(dropped).reduce((a, b) => a + b, kept)]).toEqual([10, candidates]);
});

test("makes the same suite whether it is interrupted or not, and with any number of jobs", async () => {
  const options = { count: 3, depth: [0, 1], bugType: ["guard-inversion", "identical-comparison"], seed: 5 };
  const whole = await witnessSuite(branchmark, { ...options, jobs: 2 }, target);

  const request = { kind: "witness", targets: [target], out: join(folder(), "suite"), jobs: 1, ...options };
  const cancel = new AbortController();
  const interrupted = new Branchmark({
    signal: cancel.signal,
    onProgress: ({ text = "" }) => text.includes("0 of 3 tasks") && setTimeout(() => cancel.abort(), 300),
  });
  await expect(interrupted.make(request).finally(() => interrupted.close())).rejects.toThrow("Interrupted");
  await branchmark.make(request);
  expect(await branchmark.tasks(request.out)).toEqual(whole.tasks);

  const more = await branchmark.make({ ...request, count: 4 });
  expect((await branchmark.tasks(request.out)).slice(0, 3)).toEqual(whole.tasks);
  expect(more.targets[0]).toMatchObject({ tasks: 4, yield: { kept: 4 } });
});

describe("a family", async () => {
  const options = { count: 1, bugType: ["skipped-counter"], depth: [0, 3, 10], variants: true };
  const { suite, tasks } = await witnessSuite(branchmark, options, target);

  test("has one bug at each depth, each going on from the last", () => {
    expect(tasks.map(({ depth, operators }) => [depth, operators.length])).toEqual([
      [0, 0],
      [3, 3],
      [10, 10],
    ]);
    expect(new Set(tasks.map(({ family, testPath }) => `${family} ${testPath}`)).size).toBe(1);
    expect(tasks[2].operators.slice(0, 3)).toEqual(tasks[1].operators);
  });

  test("is stored as patches that git applies, and is solved by the oracle at depth 10", async () => {
    const { id, file, decoys } = tasks[2];
    const secrets = join(suite, "private/tasks", id);
    const ofDecoys = decoys ? ["without-decoys.patch"] : [];
    expect(readdirSync(secrets).sort()).toEqual(["answer.json", "bug.patch", "fix.patch", ...ofDecoys]);
    const [clean, opened] = [folder(STOCK), join(folder(), "opened")];
    await branchmark.open(suite, id, opened);
    execFileSync("git", ["apply", join(secrets, "bug.patch")], { cwd: clean });
    expect(readFileSync(join(clean, file), "utf8")).toBe(readFileSync(join(opened, file), "utf8"));
    execFileSync("git", ["apply", join(secrets, "fix.patch")], { cwd: clean });
    const out = join(folder(), "run");
    await branchmark.run({ suite, out, agents: ["oracle"], tasks: [id] });
    expect((await branchmark.report([out])).rows).toMatchObject([{ passRate: 1 }]);
  });
});

test("another seed adds no bug that the suite has", async () => {
  const options = { count: 1, bugType: ["hashcode-typo"], depth: [0] };
  const { suite, tasks } = await witnessSuite(branchmark, options, target);
  const again = await branchmark.make({
    kind: "witness",
    targets: [target],
    out: suite,
    ...options,
    count: 2,
    seed: 1,
  });
  expect(await branchmark.tasks(suite)).toEqual(tasks);
  expect(again.targets[0].yield.shortfalls).toEqual(["stock has 1 of 2 tasks, because no candidate is left."]);
});

test("applies a fixed sequence of operators on request", async () => {
  const operators = ["helper-call", "call-rerouting"];
  const { tasks } = await witnessSuite(branchmark, { count: 2, bugType: ["guard-inversion"], operators }, target);
  expect(tasks.map((task) => task.operators)).toEqual([operators, operators]);
});

test("keeps a file's encoding and line endings", async () => {
  const text = STOCK["src/stock/Pricing.java"]
    .replace("public final", "// \u00e9\npublic final")
    .replaceAll("\n", "\r\n");
  const files = { "src/stock/Pricing.java": Buffer.from(text, "latin1"), ...only("test/stock/PricingTest.java") };
  const options = { count: 1, bugType: ["guard-inversion"], depth: [1] };
  const { suite, tasks } = await witnessSuite(branchmark, options, javaFolder(files, { encoding: "ISO-8859-1" }));
  const dir = join(folder(), "opened");
  await branchmark.open(suite, tasks[0].id, dir);
  const buggy = readFileSync(join(dir, tasks[0].file), "latin1");
  expect(buggy).toContain("// \u00e9\r\n");
  expect(buggy).not.toBe(text);
  expect(buggy).not.toMatch(/[^\r]\n/);
});

describe("drops", () => {
  const gate = (body) => `package stock; public class Gate { public static int pass(int n) {\n${body}\n} }`;
  const tests = (...bodies) =>
    `package stock; import static org.junit.Assert.*; public class GateTest { ${bodies
      .map((body, index) => `@org.junit.Test public void test${index}() { ${body} }`)
      .join("\n")} }`;
  const make = (production, test, options = {}) =>
    witnessSuite(
      branchmark,
      { bugType: ["guard-inversion"], depth: [0], ...options },
      javaFolder({ "src/stock/Gate.java": production, "test/stock/GateTest.java": test }),
    );
  const GUARD = gate("if (n == 0) {\n return 1;\n }\n return 2;");
  const ALL_FAIL = tests(...Array(4).fill("assertEquals(1, Gate.pass(0));"));

  test("a bug that breaks most of a class, unless easy ones are wanted", async () => {
    await expect(make(GUARD, ALL_FAIL)).rejects.toThrow(/none gave a task.*1 too-easy/s);
    expect((await make(GUARD, ALL_FAIL, { easy: true })).tasks).toHaveLength(1);
  });

  test("a bug that hangs, and one that no test notices", async () => {
    const loop = gate("if (n == 0) {\n return 1;\n }\n while (n == 0);\n return 2;");
    await expect(make(loop, tests("Gate.pass(0);"))).rejects.toThrow("1 hangs");
    await expect(make(GUARD, tests("Gate.pass(0);"))).rejects.toThrow("1 not-exposed");
  });

  test("nothing in silence: it says when there is no site, no passing test, or no such bucket", async () => {
    await expect(make(GUARD, ALL_FAIL, { bugType: ["equals-typo"] })).rejects.toThrow(
      "stock offers no site for equals-typo.",
    );
    await expect(make(GUARD, ALL_FAIL, { bucket: ["long"] })).rejects.toThrow("in other buckets");
    await expect(make(GUARD, tests("Gate.pass(0); fail();"))).rejects.toThrow(
      /no quick test file that passes.*0 of 1 tests pass/s,
    );
    await expect(make("package stock; class Gate { int }", tests(""))).rejects.toThrow(/Gate\.java:1: error/);
  });
});

test.each([
  [["--bug-type", "typo"], /bugType.*expected one of identical-comparison/],
  [["--depth", "11"], /depth.*10 or less/],
  [["--depth", "3", "--operators", "helper-call"], /depth.*number of operators/],
  [["--policy", "frontier"], /unknown field "policy"/],
])("%s is bad usage", async (flags, message) => {
  const out = join(folder(), "suite");
  const { code, stderr } = await cli(["make", "witness", target, "--out", out, ...flags]);
  expect([code, existsSync(out)]).toEqual([2, false]);
  expect(stderr).toMatch(message);
});
