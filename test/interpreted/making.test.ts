import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";
import { PYTEST, targetWith } from "./fixtures.js";

const branchmark = library();

const total = (type = "") => `function total(count${type}, price${type}) {
  const full = count * price;
  if (count >= 10 && price > 5) {
    return full - price;
  }
  return full;
}
`;
const CASES = "assert.deepEqual([total(2, 10), total(10, 10), total(10, 1)], [20, 90, 10]);";
const imports = (runner, file) => `import { test } from "${runner}";
import assert from "node:assert";
import { total } from "../src/${file}";
test("total", () => { ${CASES} });
`;

test.each([
  {
    manifest: { language: "javascript", runner: "node-test" },
    files: { "src/total.mjs": `export ${total()}`, "test/total.test.mjs": imports("node:test", "total.mjs") },
    command: "node --test test/bug.test.mjs",
  },
  {
    manifest: { language: "javascript", runner: "tape" },
    files: {
      "src/total.js": `${total()}module.exports = total;\n`,
      "test/total.js": `const total = require("../src/total");
        require("tape")("total", (assert) => { ${CASES} assert.end(); });`,
    },
    command: "node test/bug.js",
  },
  {
    manifest: { language: "typescript", runner: "vitest" },
    files: { "src/total.ts": `export ${total(": number")}`, "test/total.test.ts": imports("vitest", "total.js") },
    command: "npx vitest run test/bug.test.ts",
  },
  {
    manifest: { language: "python", runner: "pytest", dependencies: PYTEST },
    files: {
      "src/total.py": `def total(count, price):
    full = count * price
    if count >= 10 and price > 5:
        return full - price
    return full
`,
      "test/test_total.py": `from total import total
def test_total(): assert [total(2, 10), total(10, 10), total(10, 1)] == [20, 90, 10]
`,
    },
    command: "PYTHONPATH=src:. python3 -m pytest -o addopts= test/test_bug.py",
  },
])("$manifest.runner: a task is made, and its hidden test exposes it", async ({ manifest, files, command }) => {
  const [suite, workspace] = ["suite", "workspace"].map((name) => join(folder(), name));
  const options = { count: 1, depth: [1], bugType: ["guard-inversion"], jobs: 1 };
  await branchmark.make({ kind: "witness", targets: [targetWith(manifest, files)], out: suite, ...options });
  const [{ id, testPath, ...task }] = await branchmark.tasks(suite);
  expect(task).toMatchObject({ depth: 1, contextLength: 1 });

  await branchmark.open(suite, id, workspace);
  expect(readFileSync(join(workspace, "TASK.md"), "utf8")).toContain(command);
  expect(existsSync(join(workspace, testPath))).toBe(false);
  expect(await branchmark.grade(suite, id, workspace)).toMatchObject({ outcome: "no-test" });
  const [, ownTest] = Object.values(files);
  const reference = { [testPath]: Buffer.from(ownTest) };
  expect(await branchmark.grade(suite, id, reference)).toMatchObject({ outcome: "exposed", reward: 1 });
  const edited = { ...reference, [task.file]: Buffer.from(files[task.file]) };
  expect(await branchmark.grade(suite, id, edited)).toMatchObject({ outcome: "forbidden-edit" });
});

describe("in a project with a file that does not parse", async () => {
  const files = {
    "src/total.mjs": `export ${total()}`,
    "src/template.js": "function <%= name %>() {}\n",
    "test/total.test.mjs": imports("node:test", "total.mjs"),
  };
  const target = targetWith({ language: "javascript", runner: "node-test" }, files);
  const suite = join(folder(), "suite");
  const made = await branchmark.make({ kind: "witness", targets: [target], out: suite, count: 1, depth: [0], jobs: 1 });
  const [{ id, testPath }] = await branchmark.tasks(suite);

  test("that file is skipped and counted", () => {
    expect(made).toMatchObject({ tasks: 1, targets: [{ yield: { unreadableFiles: 1 } }] });
  });

  const real = testContext().sandbox;
  const withBadOption = ({ env, ...command }) => ({ ...command, env: { ...env, NODE_OPTIONS: "--no-such-option" } });
  const broken = library({
    sandbox: Object.create(real, { spawn: { value: (command) => real.spawn(withBadOption(command)) } }),
  });

  test("a runner that cannot start is an error, and a test that ends its process is a grade", async () => {
    const submit = (grader, text) => grader.grade(suite, id, { [testPath]: Buffer.from(text) });
    await expect(submit(broken, files["test/total.test.mjs"])).rejects.toThrow(
      /cannot be graded here.*--no-such-option/s,
    );
    expect(await submit(branchmark, "process.exit(9);")).toMatchObject({ outcome: "crashed", reward: 0 });
  });
});
