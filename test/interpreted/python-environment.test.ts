import { join } from "node:path";
import { expect, test } from "vitest";
import { findCopies, foldersWithout } from "../../src/languages/python/environment/copies.js";
import { loadTarget } from "../../src/loading/load.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { bench, failing, LIMITS, PYTEST, projectWith, targetWith } from "./fixtures.js";
import { passingTests, projectIn } from "./python-projects.js";

const context = testContext();
const PYTHON = { language: "python", dependencies: PYTEST };
const DISCOUNT = "def discount(price, member):\n    return price - 1 if member else price\n";

test("tests get compiled wheels, SQLite, time zones and the project's own metadata", async () => {
  const checks = {
    rust: "pydantic_core.to_json([1]) == b'[1]'",
    cpp: "greenlet.greenlet(lambda: 7).switch() == 7",
    sqlite: "sqlite3.connect(':memory:').execute('select 6 * 7').fetchone() == (42,)",
    zone: "datetime.datetime(2020, 1, 1, tzinfo=zoneinfo.ZoneInfo('America/Chicago')).tzname() == 'CST'",
    localhost: "socket.gethostbyname('localhost') == '127.0.0.1'",
    version: "metadata.version('shop') == '1.5'",
    entry_point: "metadata.entry_points(group='tills')['main'].load()(10, True) == 9",
    command: "subprocess.run(['shop']).returncode == 3",
    no_hashes: "not any(file.hash for file in metadata.files('shop'))",
    no_host: "not any(map(os.path.exists, ['/usr/bin/gcc', '/usr/lib/python3/dist-packages', '/usr/share/doc']))",
  };
  const dir = folder({
    "pyproject.toml": `[project]
name = "shop"
version = "1.5"
dependencies = ["pydantic-core==2.41.5", "greenlet==3.2.4"]
scripts = { shop = "shop:main" }
entry-points.tills = { main = "shop:discount" }
[dependency-groups]
test = ${JSON.stringify(PYTEST)}`,
    "src/shop/__init__.py": `${DISCOUNT}def main():\n    return 3\n`,
    "tests/test_shop.py": `import datetime, os, socket, sqlite3, subprocess, zoneinfo, greenlet, pydantic_core
from importlib import metadata
${Object.entries(checks)
  .map(([name, check]) => `def test_${name}(): assert ${check}\n`)
  .join("")}`,
  });
  const names = await passingTests(await projectIn(context, dir));
  expect(names).toEqual(Object.keys(checks).map((name) => `test_${name}`));
});

test("variables and pytest's settings hold where they can, and its cache lasts for one run", async () => {
  const project = await projectWith(
    context,
    { ...PYTHON, env: { TILL: "open", PYTHONPATH: "tools" } },
    {
      "tools/helper.py": "import os\nTILL = os.environ['TILL']",
      "pytest.ini": `[pytest]
addopts = -x -n 2 --cov=shop --lf -m "not slow" --level 3 --of-a-missing-plugin test --ignore=test/old
markers = slow
python_files = check_*.py`,
      "src/shop.py": DISCOUNT,
      "test/conftest.py": "def pytest_addoption(parser):\n    parser.addoption('--level')\n",
      "test/check_shop.py": `import pytest, helper
def test_variables(): assert helper.TILL == "open"
def test_fails(): assert False
def test_option(pytestconfig): assert pytestconfig.getoption("level") == "3"
def test_cache(cache):
    assert cache.get("shop/seen", False) is False
    cache.set("shop/seen", True)
    assert cache.get("shop/seen", False) is True
@pytest.mark.slow
def test_slow(): pass`,
      "test/old/test_old.py": "def test_old(): pass",
    },
  );
  expect(project.unrunTestFiles).toEqual(["test/old/test_old.py"]);
  const run = (file) => project.run("traced", { files: [file], limits: LIMITS });
  for (const each of [await run("test/check_shop.py"), await run("test/check_shop.py")]) {
    expect(each).toMatchObject({ skipped: 1, tests: { length: 4 } });
    expect(failing(each)).toEqual(["test_fails"]);
  }
});

test("a test file is run with the settings that are nearest to it, and its neighbours are not looked at", async () => {
  const project = await projectWith(context, PYTHON, {
    "src/shop.py": DISCOUNT,
    "test/conftest.py": "def pytest_collect_file(file_path):\n    print('SAW', file_path.name)\n",
    "test/test_a.py": "def test_a(): pass",
    "test/test_b.py": "def test_b(): pass",
    "test/own/pytest.ini": "[pytest]\npython_functions = should_*",
    "test/own/test_own.py": "def should_run(): 'a test'",
  });
  expect(await passingTests(project)).toEqual(["should_run", "test_a", "test_b"]);
  const { output } = await project.run("traced", { files: ["test/test_a.py"], limits: LIMITS });
  expect(output.match(/SAW.*/g)).toEqual(["SAW test_a.py"]);
});

test("a project of unittest keeps its files and what load_tests adds", async () => {
  const source = DISCOUNT.replace("\n", '\n    """\n    >>> discount(10, True)\n    9\n    """\n');
  const project = await projectWith(context, PYTHON, {
    "src/shop.py": source,
    "test/testshop.py": `import doctest, unittest, shop
def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(shop))
    return tests
class Prices(unittest.TestCase):
    def test_guest(self): self.assertEqual(shop.discount(10, False), 10)`,
  });
  expect(await passingTests(project)).toEqual(["load_tests[shop.discount-1]", "Prices::test_guest"]);
  const variant = await project.build(new Map([["src/shop.py", Buffer.from(source.replace("- 1", "- 2"))]]));
  const run = await project.run(variant, { files: project.testFiles, limits: LIMITS });
  expect(failing(run)).toEqual(["load_tests[shop.discount-1]"]);
});

test("a project that is a plugin of pytest runs as each blind twin", async () => {
  const plugin = `import pytest\n${DISCOUNT}@pytest.fixture\ndef price():\n    return discount(10, True)\n`;
  const project = await projectWith(context, PYTHON, {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\nentry-points.pytest11 = { shop = "shop" }',
    "src/shop.py": plugin,
    "test/test_shop.py": "def test_price(price): assert price == 9",
  });
  const { staged } = bench(project, { "src/shop.py": plugin.replace("- 1", "- 2") }, "test/test_bug.py");
  const runs = await staged("def test_it(price): assert price == 9", (stage) => stage.runBlind(["fixed", "buggy"]));
  expect(runs.map(failing)).toEqual([[], ["test_it"]]);
});

test("an assertion about addresses has the same result in a plain run and in a blind one", async () => {
  const project = await projectWith(context, PYTHON, { "src/shop.py": DISCOUNT, "test/test_a.py": "def test_a(): 1" });
  const text = `import weakref
class Box: pass
def test_same(): assert hash(Box()) == hash(Box())
def test_freed():
    boxes = [Box()]
    found = weakref.ref(boxes[0])
    assert boxes.pop() and [id(each) for each in list(boxes)] == []
    assert found() is None`;
  const { staged } = bench(project, {}, "test/test_bug.py");
  const runs = await staged(text, async (stage) => [
    await stage.run("buggy"),
    ...(await stage.runBlind(["buggy", "fixed"])),
  ]);
  expect(runs.map(failing)).toEqual(Array(3).fill(["test_same"]));
});

test("a dependency that is a copy of the project is hidden, whatever its name", async () => {
  const project = await projectWith(context, PYTHON, {
    "src/packaging/__init__.py": "",
    "test/test_copy.py": "import os\ndef test_hidden(): assert os.listdir('/packages/packaging') == []",
  });
  expect(await passingTests(project)).toEqual(["test_hidden"]);
});

test("copies are found in a vendor's folder at any depth, and the rest of the packages is left to search", async () => {
  const copies = ["a/_vendor/b/vendored/shop", "c/externals/_shop", "d/packages/shop.py"];
  const files = ["a/_vendor/b/vendored/shop/a.py", "c/externals/_shop/a.py", "d/packages/shop.py", "e/shop/a.py"];
  const packages = folder(Object.fromEntries([...files, "a/own/a.py"].map((path) => [path, ""])));
  const own = [folder({ "shop/__init__.py": "" })];
  expect(await findCopies(context, packages, { modules: ["shop"], own })).toEqual(copies);
  expect(foldersWithout(packages, copies)).toEqual([join(packages, "a/own"), join(packages, "e")]);
});

test.each([
  [{}, '[project]\nrequires-python = "<3.9"', "The project requires Python <3.9, and tests can run on 3.10 to 3.14"],
  [{}, '[project]\nrequires-python = "three"', "requires-python: Invalid specifier"],
  [{ python: "2.7" }, "", "python: expected 3.10, 3.11, 3.12, 3.13 or 3.14"],
])("%j with %j is refused", async (fields, settings, message) => {
  const dir = targetWith(
    { ...PYTHON, ...fields },
    { "pyproject.toml": settings, "src/a.py": "", "test/test_a.py": "" },
  );
  await expect(loadTarget(context, dir)).rejects.toThrow(message);
});
