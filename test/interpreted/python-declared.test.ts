import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readDeclared } from "../../src/languages/python/declared.js";
import { PYTHON_VERSIONS } from "../../src/languages/python/environment/pythons.js";
import { pythonDraft } from "../../src/languages/python/recognise.js";
import { applicableOptions, ignoredPaths } from "../../src/languages/python/runners/addopts.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";

const context = testContext();
const declaredIn = (dir, metadata = "") =>
  readDeclared(context, { layers: [dir], production: ["shop"], tests: ["tests"], pythons: PYTHON_VERSIONS, metadata });

const STANDARD = `
[project]
name = "shop"
requires-python = ">=3.11.4, <3.14"
dependencies = ["idna"]
[project.optional-dependencies]
yaml = ["PyYAML>=6", "ruamel.yaml"]
fast = ["orjson"]
unused = ["numpy"]
all = ["PyYAML", "numpy"]
[dependency-groups]
base = ["pytest>=8"]
Tests = [{ include-group = "base" }, "shop[fast]", "pre-commit"]
dev = ["tox", "freezegun", "rich", "pytest-mock"]
[tool.pytest.ini_options]
addopts = "-m 'not slow' --cov"
python_files = ["check_*.py"]
`;
const UV_LOCK = `
[[package]]
name = "shop"
version = "1"
source = { editable = "." }
[[package]]
name = "idna"
version = "3.7"
source = { registry = "https://example.org/simple" }
[[package]]
name = "orjson"
version = "3.9"
resolution-markers = ["python_full_version < '3.12'"]
[[package]]
name = "orjson"
version = "3.10"
resolution-markers = ["python_full_version >= '3.12'"]
`;
const STANDARD_PROJECT = {
  "pyproject.toml": STANDARD,
  "uv.lock": UV_LOCK,
  "shop/__init__.py": "import os, yaml\n",
  "tests/check_a.py": "from freezegun import freeze_time\n",
};
const STANDARD_RESULT = {
  pythons: ["3.11", "3.12", "3.13"],
  required: ["idna"],
  optional: ["orjson", "pytest>=8", "PyYAML>=6", "ruamel.yaml", "freezegun", "pytest-mock"],
  locked: ["idna==3.7", "orjson==3.9; (python_full_version < '3.12')", "orjson==3.10; (python_full_version >= '3.12')"],
  addopts: ["-m", "not slow", "--cov"],
  testPatterns: ["check_*.py"],
  usesPytest: true,
};
const asOnWindows = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]));

test.each([
  ["groups, extras and uv's lock", STANDARD_PROJECT, STANDARD_RESULT],
  ["the same with CRLF and a byte order mark", asOnWindows(STANDARD_PROJECT), STANDARD_RESULT],
  [
    "Poetry",
    {
      "pyproject.toml": `
[tool.poetry]
name = "shop"
version = "1.2"
scripts = { shop = "shop.cli:main" }
[tool.poetry.dependencies]
python = "~3.10 || ^3.13"
idna = "^0.3.1"
tomli = { version = "~2.1", python = "<3.11", extras = ["fast"] }
rich = { version = "13.*", optional = true }
[tool.poetry.group.dev.dependencies]
pytest = "*"
Sphinx = "^4"`,
      "poetry.lock": '[[package]]\nname = "idna"\nversion = "0.3.5"',
    },
    {
      pythons: ["3.10", "3.13", "3.14"],
      required: ["idna>=0.3.1,<0.4", 'tomli[fast]>=2.1,<2.2; ((python_version < "3.11"))'],
      optional: ["pytest"],
      locked: ["idna==0.3.5"],
      distributions: [{ name: "shop", version: "1.2", entryPoints: "[console_scripts]\nshop = shop.cli:main\n" }],
    },
  ],
  [
    "setup.cfg and tox",
    {
      "setup.cfg": "[options]\ninstall_requires =\n  idna  # a comment\n[options.extras_require]\nfast = orjson\n",
      "tox.ini": "[testenv]\nextras = fast\ndeps =\n  -r{toxinidir}/ci/a.txt\n  old: pytz==1\n  old: six\n",
      "ci/a.txt": "-r b.txt\nmock==5 \\\n  --hash=sha256:00\n",
      "ci/b.txt": "--index-url https://example.org\n-r a.txt\nresponses\n",
      "tests/test_a.py": "import pytz\n",
    },
    { required: ["idna"], optional: ["responses", "mock==5", "orjson", "pytz"], usesPytest: false, hasBuild: false },
  ],
  [
    "an application's frozen list, as PowerShell saves it",
    { "requirements.txt": Buffer.from("\uFEFFidna==3.7\r\nblack==24.1\r\n", "utf16le"), ".python-version": "3.12.4\n" },
    { optional: ["idna==3.7"], preferredPython: "3.12", distributions: [] },
  ],
  [
    "a workspace of uv",
    {
      "pyproject.toml": `
project = { name = "shop", dependencies = ["till[fast]", "secret"] }
[tool.uv]
workspace.members = ["libs/*"]
sources = { till.workspace = true, secret.git = "https://example.org/secret" }`,
      "libs/till/pyproject.toml": `
[project]
name = "till"
dependencies = ["idna", "shop"]
optional-dependencies.fast = ["orjson"]`,
      "libs/till/src/till/__init__.py": "",
    },
    {
      required: ["idna", "orjson", "secret @ https://example.org/secret"],
      importRoots: ["libs/till/src"],
      distributions: [{ name: "shop" }, { name: "till" }],
    },
  ],
])("reads %s", async (_, files, expected) => {
  expect(await declaredIn(folder(files))).toMatchObject(expected);
});

test("reads what setup.py declares from the metadata of its build", async () => {
  const metadata = `Name: shop
Version: 2.0
Requires-Python: >=3.13
Requires-Dist: idna (>=3)
Requires-Dist: mock; python_version < "4" and extra == "test"
Requires-Dist: pytz; extra == 'test'
Requires-Dist: furo; extra == "docs"
`;
  expect(await declaredIn(folder({ "setup.py": "" }), metadata)).toMatchObject({
    pythons: ["3.13", "3.14"],
    required: ["idna (>=3)"],
    optional: ['mock; python_version < "4"', "pytz"],
  });
});

test("reads no file outside the project", async () => {
  const outside = join(folder({ "private.txt": "private\n" }), "private.txt");
  const dir = folder({ "requirements.txt": `-r ${outside}\n-r link.txt\nidna\n` });
  symlinkSync(outside, join(dir, "link.txt"));
  expect((await declaredIn(dir)).optional).toEqual(["idna"]);
});

test("keeps those of addopts that can apply", () => {
  const kept = "-m slow --import-mode=importlib -W error -p shop.plugin --strict-markers --color-scheme=dark --runslow";
  const dropped = "tests -vx -ra -n auto --cov shop --cov-report=xml --lf -p no:cacheprovider --junitxml a.xml";
  const addopts = `${dropped} ${kept} --doctest-modules src --ignore ./tests/slow/ --ignore-glob=*_old.py`.split(" ");
  expect(applicableOptions(addopts).join(" ")).toBe(kept);
  expect(ignoredPaths(addopts)).toEqual(["tests/slow", "*_old.py"]);
});

test.each([
  [{ "src/shop/a.py": "", "typing_tests/a.py": "", "tests/test_a.py": "" }, ["src"]],
  [
    { "shop/__init__.py": "import util", "util.py": "", "speed/a.py": "", "tasks.py": "", "test_a.py": "import shop" },
    ["shop", "util.py"],
  ],
  [{ "lib/shop.py": "", "till/__init__.py": "", "tests/test_a.py": 'import shop\nrun("-m", "till")' }, ["lib", "till"]],
  [
    { "libs/a/pyproject.toml": "", "libs/a/src/a/b.py": "", "libs/a/noxfile.py": "", "libs/a/tests/test_a.py": "" },
    ["libs/a/src"],
  ],
])("the production code of %j is %j", (files, production) => {
  expect(pythonDraft(folder(files), Object.keys(files)).fields.production).toEqual(production);
});
