// Neither the name of the test to write nor the set of hidden files tells more of a bug than the brief does.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hiddenFiles } from "../../src/kinds/witness/hidden.js";
import { foldersNear, newTestBeside } from "../../src/kinds/witness/making/test-path.js";
import { referenceOf } from "../../src/kinds/witness/materials.js";
import { pickTests } from "../../src/kinds/witness/submission.js";
import { targetWith } from "../interpreted/fixtures.js";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";

const JAVA = ["core/src/test/java/a/b/XTest.java", "core/src/test/java/a/YTest.java", "app/src/test/java/a/c/Z.java"];

test.each([
  ["core/src/main/java/a/b/X.java", JAVA, "core/src/test/java/a/b/BugTest.java"],
  ["core/src/main/java/a/c/Z.java", JAVA, "core/src/test/java/a/BugTest.java"],
  ["src/X.java", ["test/TestX.java", "test/TestY.java", "test/ZTests.java"], "test/TestBug.java"],
  ["mux.go", ["mux_test.go", "inner/a_test.go", "inner/b_test.go"], "bug_test.go"],
  [undefined, ["mux_test.go", "inner/a_test.go", "inner/b_test.go"], "inner/bug_test.go"],
  ["a.go", ["bug_test.go"], "bug2_test.go"],
  ["src/shop/a.py", ["tests/test_a.py", "tests/slow/test_b.py"], "tests/test_bug.py"],
  ["shop/a.py", ["shop/tests.py"], "shop/bug_test.py"],
  ["src/a/x.ts", ["src/a/__tests__/x.unit.spec.ts", "src/b/y.test.ts"], "src/a/__tests__/bug.unit.spec.ts"],
  ["lib/x.js", ["test/app.all.js", "test/route.js", "test/view.js"], "test/bug.js"],
  ["index.js", ["test.js"], "bug_test.js"],
])("for a bug in %s among %j, the test is %s", (file, testFiles, expected) => {
  const root = folder(Object.fromEntries(testFiles.map((path) => [path, ""])));
  expect(newTestBeside({ root, roleOf: () => "test" }, foldersNear(file, testFiles)[0])).toBe(expected);
});

test("where a new file would be no test, one of the project's own names is used", () => {
  const roleOf = (path) => (path === "test.py" ? "test" : "other");
  expect(newTestBeside({ root: folder(), roleOf }, ["test.py"])).toBe("test.py");
});

test("a hidden page takes its manual with it, and hidden data its folder", () => {
  const files = ["README.md", "docs/api/a.md", "docs/b.md", "docs/logo.svg", "test/a.js", "test/data/all.txt"];
  const data = "test/data/empty-name/input.txt";
  const project = {
    root: folder(Object.fromEntries([...files, data].map((path) => [path, "text"]))),
    testFiles: ["test/a.js"],
    unrunTestFiles: [],
    testNeeds: new Map(),
    roleOf: (path) => (path.startsWith("test/") ? "test" : "other"),
  };
  const exposing = ["docs/api/a.md", "test/a.js", data];
  const hidden = hiddenFiles(project, { exposing, mask: { ownTest: "test/a.js", shown: [] } });
  expect([...hidden].sort()).toEqual([...exposing, "docs/api", "docs/b.md", "test/data/empty-name"].sort());
  expect([...referenceOf(project, "test/a.js", hidden).keys()]).toEqual(["test/a.js", data]);
  expect([...hiddenFiles(project, { exposing })]).toEqual(exposing);
});

test("the reference is run, though it puts back a file that stands at testPath", () => {
  const files = { "checks_a.js": "a", "checks_b.js": "b" };
  const testNeeds = new Map(Object.keys(files).map((path) => [path, []]));
  const project = { root: folder(files), testNeeds, roleOf: () => "test", canHoldTests: () => true };
  const materials = { project, hidden: new Set(testNeeds.keys()), ownTest: "checks_b.js", answer: { mask: {} } };
  const fileRun = (texts) => {
    const submitted = new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));
    return pickTests({ testPath: "checks_a.js" }, materials, { files: submitted }).testFile;
  };
  expect([fileRun(files), fileRun({ ...files, "checks_a.js": "mine" })]).toEqual(["checks_b.js", "checks_a.js"]);
});

describe("two bugs in one file", async () => {
  const guarded = (name) => `export function ${name}(count) {
  if (count >= 10) {
    return count - 1;
  }
  return count;
}
`;
  const testOf = (name, file, up = "..") => `import { test } from "node:test";
import assert from "node:assert";
import { ${name} } from "${up}/src/${file}.mjs";
test("${name}", () => assert.deepEqual([${name}(2), ${name}(10)], [2, 9]));
`;
  const files = {
    "src/shop.mjs": guarded("total") + guarded("postage"),
    "src/tax.mjs": "export function tax(count) {\n  return count - Math.floor(count / 10);\n}\n",
    "test/counts.mjs": "export const FEW = 2;\n",
    "test/total.test.mjs": testOf("total", "shop"),
    "test/tax.test.mjs": testOf("tax", "tax"),
    "test/post/shared.mjs": `import { test } from "node:test";\nexport function more() {\n  test("more", () => {});\n}\n`,
    "test/post/postage.test.mjs": `import { more } from "./shared.mjs";\n${testOf("postage", "shop", "../..")}more();\n`,
  };
  const branchmark = library();
  const suite = join(folder(), "suite");
  const targets = [targetWith({ language: "javascript", runner: "node-test" }, files)];
  await branchmark.make({ kind: "witness", targets, out: suite, count: 2, bugType: ["guard-inversion"], jobs: 1 });
  const tasks = await branchmark.tasks(suite);
  const postage = tasks.find((task) => task.function === "postage");
  const outcomeOf = async (texts) => {
    const submitted = Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]);
    return (await branchmark.grade(suite, postage.id, Object.fromEntries(submitted))).outcome;
  };

  test("have the same brief and the same files: the helpers, and one test of other code", async () => {
    const opened = [];
    for (const { id } of tasks) {
      const dir = join(folder(), "opened");
      await branchmark.open(suite, id, dir);
      const tests = readdirSync(join(dir, "test"), { recursive: true }).sort();
      opened.push({ tests, brief: readFileSync(join(dir, "TASK.md"), "utf8") });
    }
    expect(tasks.map((task) => task.function).sort()).toEqual(["postage", "total"]);
    expect(opened[0]).toEqual(opened[1]);
    expect(opened[0].tests).toEqual(["counts.mjs", "post", "tax.test.mjs"]);
    expect(opened[0].brief).toContain("`test/bug.test.mjs`");
  });

  test("the project's own test scores in its own place, with the hidden code that it needs", async () => {
    const own = Object.entries(files).filter(([path]) => path.startsWith("test/post/"));
    expect(await outcomeOf(Object.fromEntries(own))).toBe("exposed");
  });

  test("one file is run: the one at testPath, or of its name, or the only one", async () => {
    const passing = testOf("total", "shop", "../..");
    const broken = "not code";
    const atTestPath = { "test/bug.test.mjs": testOf("total", "shop") };
    expect(await outcomeOf({ ...atTestPath, "test/post/bug.test.mjs": broken })).toBe("not-exposed");
    expect(await outcomeOf({ "test/post/bug.test.mjs": passing, "test/a.test.mjs": broken })).toBe("not-exposed");
    expect(await outcomeOf({ "test/post/other.test.mjs": passing })).toBe("not-exposed");
    expect(await outcomeOf({ "test/post/other.test.mjs": passing, "test/a.test.mjs": broken })).toBe("no-test");
  });
});
