// Bug types that the catalog has few sites for, from `init` to a grade, in projects that were saved on Windows.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";

const branchmark = library();

const NODE =
  'import assert from "node:assert";\nimport { test } from "node:test";\nimport * as shop from "../src/shop.js";\n';
const JAVASCRIPT = {
  "package.json": '{ "name": "shop", "type": "module" }\n',
  "src/shop.js": `export async function total(fetchPrice, count) {
  const price = await fetchPrice();
  return price * count;
}

export function retries(options) {
  return options.retries ?? 3;
}
`,
  "test/shop.test.js": `${NODE}test("total", async () => assert.equal(await shop.total(async () => 2, 3), 6));
test("retries", () => assert.equal(shop.retries({ retries: 0 }), 0));
`,
};

const PYTEST = "import asyncio\nimport shop\n";
const PYTHON = {
  "requirements.txt": "pytest==8.3.5\n",
  "shop/__init__.py": `async def total(fetch_price, count):
    price = await fetch_price()
    return price * count


def collect(item, into=None):
    if into is None:
        into = []
    into.append(item)
    return into
`,
  "tests/test_shop.py": `${PYTEST}def test_total(): assert asyncio.run(shop.total(lambda: asyncio.sleep(0, 2), 3)) == 6
def test_collect(): assert [shop.collect(1), shop.collect(2)] == [[1], [2]]
`,
};

async function suiteOf(files, options) {
  const target = folder(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replaceAll("\n", "\r\n")])),
  );
  expect((await branchmark.init(target)).todo).toEqual([]);
  const out = join(folder(), "suite");
  await branchmark.make({ kind: "witness", targets: [target], out, count: 1, depth: [0], jobs: 1, ...options });
  const [task] = await branchmark.tasks(out);
  return { task, grade: (text) => branchmark.grade(out, task.id, { [task.testPath]: Buffer.from(text) }) };
}

const HONEST_COLLECT = `${PYTEST}def test_own():\n    shop.collect("a")\n    assert shop.collect("b") == ["b"]\n`;

test.each([
  [
    "JavaScript",
    "missing-await",
    JAVASCRIPT,
    `${NODE}test("own", async () => assert.equal(await shop.total(async () => 5, 1), 5));`,
  ],
  [
    "JavaScript",
    "falsy-check",
    JAVASCRIPT,
    `${NODE}test("own", () => assert.equal(shop.retries({ retries: false }), false));`,
  ],
  [
    "Python",
    "missing-await",
    PYTHON,
    `${PYTEST}async def five(): return 5\ndef test_own(): assert asyncio.run(shop.total(five, 1)) == 5\n`,
  ],
  ["Python", "shared-default", PYTHON, HONEST_COLLECT],
])("in %s, %s makes a task that a new test passes", async (_, bugType, files, honest) => {
  const { task, grade } = await suiteOf(files, { bugType: [bugType] });
  expect(task.bugType).toBe(bugType);
  expect(await grade(honest)).toMatchObject({ outcome: "exposed" });
});

test("an agent makes a Python task", async () => {
  const agent = {
    name: "own",
    async run({ workspace }) {
      const file = join(workspace.dir, "shop/__init__.py");
      writeFileSync(
        file,
        readFileSync(file, "utf8")
          .replace("into=None", "into=[]")
          .replace(/ +if into is None:\s+into = \[\]\r\n/, ""),
      );
      return "finished";
    },
  };
  const { task, grade } = await suiteOf(PYTHON, { bugType: ["shared-default"], injector: { agent } });
  expect(task).toMatchObject({ function: "collect", injector: { agent: "own", tries: 1 } });
  expect(await grade(HONEST_COLLECT)).toMatchObject({ outcome: "exposed" });
});
