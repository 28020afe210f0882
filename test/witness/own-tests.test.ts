import { join } from "node:path";
import { expect, test } from "vitest";
import { newFailures } from "../../src/kinds/witness/making/exposure.js";
import { Trace } from "../../src/kinds/witness/making/trace.js";
import { traceProject } from "../../src/kinds/witness/making/tracing.js";
import { LIMITS, projectWith, targetWith } from "../interpreted/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, library, testContext } from "../support/product.js";

const MANIFEST = { language: "javascript", runner: "node-test" };
const branchmark = library();
const context = testContext();

const testFile = (body) => `import { test } from "node:test";
import { twice } from "../src/twice.mjs";
${body}
`;
const CODE = { "src/twice.mjs": "export function twice(n) {\n  return 2 * n;\n}\n" };
const PASSING = testFile('test("passes", () => { twice(1); });');
const TROUBLED = {
  ...CODE,
  "src/template.js": "function <%= name %>() {}\n",
  "test/ends.test.mjs": testFile('console.log("no display found"); process.kill(process.pid, "SIGTERM");'),
  "test/fails.test.mjs": testFile(`test("odd one", () => { throw new RangeError("too far"); });
for (const port of [81, 82, 83]) test(\`port \${port}\`, () => { throw new Error(\`no server on port \${port}\`); });
test("passes too", () => {});
test.skip("later", () => {});`),
  "test/imports.test.mjs": testFile('import "not-installed";'),
};

test("doctor says how many tests pass, and gives the commonest errors with their text", async () => {
  const target = targetWith(MANIFEST, { ...TROUBLED, "test/passes.test.mjs": PASSING });
  const { ok, checks } = await branchmark.doctor({ targets: [target] });
  expect(ok).toBe(true);
  const { tests, detail, next } = checks.at(-1);
  expect(tests).toMatchObject({ passed: 2, failed: 4, skipped: 1, brokenFiles: 2 });
  expect(tests.errors).toHaveLength(4);
  expect(detail).toContain("2 of 6 tests pass. 1 more skipped. 2 test files did not load or finish.");
  expect(detail).toMatch(/\.\n {2}test\/fails.test.mjs, port 81, and 2 more:\n {4}Error: no server on port 81\n/);
  for (const text of ["RangeError: too far", "no display found", "not-installed", "skipped: src/template.js."])
    expect(detail).toContain(text);
  expect(next).toContain("branchmark make witness");
});

test("where no test file passes, doctor and make fail with the errors, and do not suggest a next step", async () => {
  const target = targetWith(MANIFEST, TROUBLED);
  for (const args of [["doctor"], ["make", "witness", "--out", join(folder(), "suite")]]) {
    const { code, stdout, stderr } = await cli([...args, target]);
    expect(code).toBe(1);
    expect(stdout + stderr).toMatch(/1 of 5 tests pass.*no server on port 81/s);
    expect(stdout).not.toContain("Next:");
  }
});

test("an interrupted trace goes on with the files that are left, and gives the same result", async () => {
  const paths = ["a", "b", "c"].map((name) => `test/${name}.test.mjs`);
  const project = await projectWith(context, MANIFEST, {
    ...CODE,
    ...Object.fromEntries(paths.map((path) => [path, PASSING])),
  });
  // A name of its own keeps the traces of earlier test runs out of it.
  const options = { name: crypto.randomUUID(), testTime: 30, jobs: 1 };
  const traced = [];
  const stoppingAt = (last) => ({
    ...project,
    run(code, selection) {
      if (selection.files[0] === last) throw new Error("stopped");
      traced.push(...selection.files);
      return project.run(code, selection);
    },
  });
  await expect(traceProject(context, stoppingAt(paths[2]), options)).rejects.toThrow("stopped");
  const trace = await traceProject(context, stoppingAt(undefined), options);
  expect(traced).toEqual(paths);
  expect(trace.reaching([0]).map(({ path }) => path)).toEqual(paths);
});

test("a test that fails on the clean code is not taken to expose a bug", async () => {
  const project = await projectWith(context, MANIFEST, TROUBLED);
  const { files } = await traceProject(context, project, { name: "shop", testTime: 30, jobs: 1 });
  const run = await project.run(await project.build(new Map()), {
    files: files.map(({ path }) => path),
    limits: LIMITS,
  });
  expect(newFailures(run, [])).toHaveLength(5);
  expect(newFailures(run, files)).toEqual([]);
});

test.each([
  { quickFunctions: 60, seconds: 10, budgetMillis: 3000, leftOut: ["slow"] },
  { quickFunctions: 2, seconds: 5, budgetMillis: 6000, leftOut: [] },
  { quickFunctions: 2, seconds: 10, budgetMillis: 12_000, leftOut: [] },
  { quickFunctions: 2, seconds: 20, budgetMillis: 3000, leftOut: ["slow"] },
])("a slow file is used only where the quick ones enter too little: %o", ({ quickFunctions, seconds, ...expected }) => {
  const file = (path, costMillis, functions) => {
    const entered = Array.from({ length: functions }, (_, index) => index);
    return { path, costMillis, entered, buckets: entered.map(() => 1), failing: [] };
  };
  expect(new Trace([file("quick", 100, quickFunctions), file("slow", seconds * 1000, 200)], 30)).toMatchObject(
    expected,
  );
});
