// What needs a build backend, a compiler, a large package or another version of Python.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { projectOf } from "../../src/kinds/witness/project.js";
import { systemPython } from "../../src/languages/python/environment/pythons.js";
import { loadTarget } from "../../src/loading/load.js";
import { listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { bench, failing, PYTEST, projectWith, targetWith } from "./fixtures.js";
import { passingTests, projectIn } from "./python-projects.js";

const notes = [];
const context = testContext({ onProgress: (event) => notes.push(event.text) });
const fresh = testContext({ cacheDir: folder() });
const PYTHON = { language: "python", dependencies: PYTEST };
const GROUP = `[dependency-groups]\ntest = ${JSON.stringify(PYTEST)}\n`;
const DISCOUNT = "def discount(price, member):\n    return price - 1 if member else price\n";
const pinsOf = ({ bundle }) => readFileSync(join(bundle, "dependencies/requirements.txt"), "utf8");

test("a build backend writes the version of the latest tag", async () => {
  const dir = folder({
    "pyproject.toml": `build-system = { requires = ["hatchling", "hatch-vcs"], build-backend = "hatchling.build" }
project = { name = "shop", dynamic = ["version"], readme = "README.md" }
tool.hatch = { version.source = "vcs", build.hooks.vcs.version-file = "src/shop/_version.py" }
${GROUP}`,
    "README.md": "A long description.",
    "src/shop/__init__.py": "from ._version import __version__\n",
    "tests/test_shop.py": `import shop, importlib.metadata as found
def test_version(): assert shop.__version__ == found.version("shop") == "2.3"
def test_description(): assert "long description" not in found.distribution("shop").read_text("METADATA")`,
  });
  const identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "a"], ["tag", "v2.3"]])
    execFileSync("git", [...identity, ...args], { cwd: dir, stdio: "ignore" });
  expect(await passingTests(await projectIn(context, dir))).toEqual(["test_version", "test_description"]);
  expect(existsSync(join(dir, "src/shop/_version.py"))).toBe(false);
});

test("setup.py runs in the sandbox, and gives its requirements and its C, but no copy of the code", async () => {
  const marker = join(folder(), "ran");
  const dir = folder({
    "setup.py": `import os, shutil
from setuptools import Extension, setup
if os.path.isdir(os.path.dirname("${marker}")): open("${marker}", "w")
shutil.copy("shop/prices.py", "shop/copy.py")
setup(
    name="shop", version="1." + "4", packages=["shop"],
    install_requires=["idna==3.10"], extras_require={"tests": ${JSON.stringify(PYTEST)}},
    ext_modules=[Extension("shop._fast", ["fast.c"]), Extension("shop.prices", ["fast.c"])],
)`,
    "fast.c": `#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_fast", "In C."};
PyMODINIT_FUNC PyInit__fast(void) { return PyModule_Create(&module); }`,
    "shop/__init__.py": "",
    "shop/prices.py": DISCOUNT,
    "tests/test_shop.py": `import idna, importlib.metadata
from shop import _fast, prices
def test_all(): assert (_fast.__doc__, importlib.metadata.version("shop"), prices.discount(2, 1)) == ("In C.", "1.4", 1)`,
  });
  const target = await loadTarget(context, dir);
  expect(await passingTests(await projectOf(context, target))).toEqual(["test_all"]);
  const added = listTree(join(target.bundle, "files")).map(({ path }) => path);
  expect(added).toEqual(["shop", expect.stringMatching(/^shop\/_fast\..*\.so$/)]);
  expect(existsSync(marker)).toBe(false);
});

test("a project whose build fails is tested without it, and the error is shown", async () => {
  const project = await projectWith(context, PYTHON, {
    "setup.py": "raise SystemExit('The till is shut.')",
    "src/shop.py": DISCOUNT,
    "test/test_shop.py": "def test_it(): import shop",
  });
  expect(await passingTests(project)).toEqual(["test_it"]);
  expect(notes).toContainEqual(expect.stringMatching(/without a build of shop.*The till is shut/s));
});

test("a locked package that has no wheel is built, with its C", async () => {
  const dir = folder({
    "pyproject.toml": `project = { name = "shop", version = "1", dependencies = ["crcmod", "idna"] }\n${GROUP}`,
    "poetry.lock": 'package = [{ name = "crcmod", version = "1.7" }, { name = "idna", version = "3.6" }]',
    "shop.py": DISCOUNT,
    "test_shop.py": "def test_it(): import shop, crcmod._crcfunext",
  });
  const target = await loadTarget(context, dir);
  expect(pinsOf(target)).toContain("idna==3.6 ");
  const { sources } = JSON.parse(readFileSync(join(target.bundle, "dependencies/sources.json"), "utf8"));
  expect(sources).toMatchObject([{ name: "crcmod", version: "1.7" }]);
  expect(await passingTests(await projectOf(context, target))).toEqual(["test_it"]);
});

test("what cannot be had is given up if only the tests list it, and is an error if the code needs it", async () => {
  const files = (needed, forTests) => ({
    "pyproject.toml": `project = { name = "shop", dependencies = ["${needed}"] }\ndependency-groups.test = ["${forTests}"]`,
    "uv.lock": 'package = [{ name = "idna", version = "2.5" }]',
    "shop.py": DISCOUNT,
    "test_shop.py": "import shop",
  });
  const pins = pinsOf(await loadTarget(context, folder(files("idna==3.10", "six>=9999"))));
  expect(pins).toContain("idna==3.10 ");
  expect(pins).not.toContain("six");
  await expect(loadTarget(context, folder(files("six>=9999", "idna")))).rejects.toThrow("found for six>=9999");
});

test("the copy of the project that a dependency vendors cannot be read", async () => {
  const project = await projectWith(
    context,
    { ...PYTHON, dependencies: [...PYTEST, "setuptools==80.9.0"] },
    {
      "src/more_itertools/__init__.py": "",
      "test/test_copy.py": `import os
def test_hidden(): assert os.listdir("/packages/setuptools/_vendor/more_itertools") == []
def test_others(): assert os.listdir("/packages/setuptools/_vendor/packaging") != []`,
    },
  );
  expect(await passingTests(project)).toEqual(["test_hidden", "test_others"]);
});

test("a project that pytest itself imports runs as each blind twin", async () => {
  const clean = `IniConfig = SectionWrapper = ParseError = Exception\n${DISCOUNT}`;
  const project = await projectWith(context, PYTHON, {
    "src/iniconfig.py": clean,
    "test/test_a.py": "def test_a(): 1",
  });
  const { staged } = bench(project, { "src/iniconfig.py": clean.replace("- 1", "- 2") }, "test/test_bug.py");
  const text = "from iniconfig import discount\ndef test_it(): assert discount(10, True) == 9";
  expect((await staged(text, (stage) => stage.runBlind(["fixed", "buggy"]))).map(failing)).toEqual([[], ["test_it"]]);
});

test("plugins work, and those that draw lots draw the same each time", async () => {
  const plugins = ["hypothesis==6.140.2", "pytest-randomly==3.16.0", "pytest-asyncio==0.26.0", "pytest-mock==3.14.0"];
  const text = `import random
from hypothesis import given, strategies
DRAWN = []
@given(strategies.integers())
def test_drawn(number): DRAWN.append(number)
async def test_async(mocker): print("DREW", hash(tuple(DRAWN)), len(DRAWN), random.random())`;
  const project = await projectWith(
    context,
    { ...PYTHON, dependencies: [...PYTEST, ...plugins] },
    {
      "pytest.ini":
        "[pytest]\naddopts = --asyncio-mode=auto\nasyncio_default_fixture_loop_scope = function\nfilterwarnings = error",
      "src/shop.py": DISCOUNT,
      "test/test_a.py": text,
    },
  );
  const { staged } = bench(project, {}, "test/test_bug.py");
  const runs = await staged(text, async (stage) => [await stage.run("buggy"), await stage.run("buggy")]);
  expect(runs.map(failing)).toEqual([[], []]);
  const [first, second] = runs.map(({ output }) => /DREW \S+ 100 \S+/.exec(output)[0]);
  expect(second).toBe(first);
});

test("pytest 6 gives results too", async () => {
  const files = { "src/shop.py": DISCOUNT, "test/test_a.py": "def test_a(cache): import shop" };
  const project = await projectWith(context, { ...PYTHON, dependencies: ["pytest==6.2.5"] }, files);
  expect(await passingTests(project)).toEqual(["test_a"]);
});

test("a system package's program is there for the tests of a target that names it", async () => {
  const text = "import subprocess\ndef test_a(): subprocess.run(['unzip', '-v'], check=True)";
  const files = { "src/shop.py": DISCOUNT, "test/test_a.py": text };
  expect(await passingTests(await projectWith(context, { ...PYTHON, packages: ["unzip"] }, files))).toEqual(["test_a"]);
});

describe.each(["3.10", "3.14"])("a project that requires Python %s", (version) => {
  const open = () =>
    projectWith(
      context,
      { ...PYTHON, dependencies: [...PYTEST, "greenlet==3.2.4", "docopt==0.6.2"] },
      {
        "pyproject.toml": `project = { name = "shop", requires-python = "==${version}.*" }`,
        "src/shop.py": DISCOUNT,
        "test/test_shop.py": `import sys, sqlite3, ssl, zoneinfo, docopt, greenlet
def test_it(): assert sys.version.startswith("${version}.") and zoneinfo.ZoneInfo("Asia/Tokyo")`,
      },
    );
  const outcomeOf = async (text) =>
    bench(await open(), { "src/shop.py": DISCOUNT.replace("- 1", "- 2") }, "test/test_bug.py").outcome(text);

  test("gets it", async () => {
    expect(await passingTests(await open())).toEqual(["test_it"]);
  });

  test("has a bug that a child process exposes", async () => {
    const child = "['python3', '-c', 'import shop; assert shop.discount(10, True) == 9']";
    const text = `import shop, subprocess
def test_own(): assert shop.discount(10, True) == 9
def test_child(): subprocess.run(${child}, check=True)`;
    const { staged, outcome } = bench(
      await open(),
      { "src/shop.py": DISCOUNT.replace("- 1", "- 2") },
      "test/test_b.py",
    );
    const runs = await staged(text, (stage) => stage.runBlind(["buggy", "fixed"]));
    expect(runs.map(failing)).toEqual([["test_own", "test_child"], []]);
    expect(await outcome(text)).toBe("exposed");
  });

  test("refuses a test that only denies a result", async () => {
    expect(await outcomeOf("import shop\ndef test_it(): assert shop.discount(10, True) != 8")).toBe(
      "passes-on-wrong-code",
    );
  });
});

test("blind twins cannot be followed with sys.monitoring", async () => {
  const files = { "src/shop.py": DISCOUNT, "test/test_a.py": "def test_a(): pass" };
  const project = await projectWith(context, { ...PYTHON, python: "3.14" }, files);
  const { staged } = bench(project, { "src/shop.py": DISCOUNT.replace("- 1", "- 2") }, "test/test_bug.py");
  const text = "import sys\ndef test_it(): sys.monitoring.register_callback(2, sys.monitoring.events.BRANCH, print)";
  const runs = await staged(text, async (stage) => [await stage.run("buggy"), ...(await stage.runBlind(["buggy"]))]);
  expect(runs.map(failing)).toEqual([[], ["test_it"]]);
});

test("a version that cannot be had is named", async () => {
  const { version } = systemPython();
  const other = version === "3.13" ? "3.14" : "3.13";
  vi.stubEnv("PATH", "/usr/bin:/bin");
  const loading = loadTarget(fresh, targetWith({ ...PYTHON, python: other }, { "src/a.py": "", "test/test_a.py": "" }));
  await expect(loading)
    .rejects.toThrow(`needs Python ${other}, and this machine has ${version}`)
    .finally(vi.unstubAllEnvs);
});
