import { describe, expect, test } from "vitest";
import { UnmergeableTwins } from "../../src/execution/project.js";
import { sha256 } from "../../src/support/hash.js";
import { testContext } from "../support/product.js";
import { bench, failing, LIMITS, PYTEST, projectWith } from "./fixtures.js";

const CLEAN = `"""Prices."""
LIMIT = 10


def total(count, price):
    """Ten or more are cheaper."""
    if count >= LIMIT:
        return count * price() * 9 // 10
    return count * price()


def scaler(factor):
    def scale(value):
        return value * factor
    return scale


def collect(item, into=None):
    into = [] if into is None else into
    into.append(item)
    return into


def positive(values):
    return (value for value in values if value > 0)


class Sku:
    def __init__(self, code):
        self.code = code

    def __eq__(self, other):
        return self.code == other.code

    def __hash__(self):
        return hash(self.code)


class Tag:
    def __eq__(self, other):
        return True
`;
const BUGGY = CLEAN.replace("def total", "def _few(count):\n    return count < 7\n\n\ndef total")
  .replace("count >= LIMIT:", "_few(count):\n        pass\n    if _few(count):")
  .replace("value * factor", "value + factor + 77")
  .replace("into=None", "into=[]")
  .replace("value > 0", "value < 0")
  .replace(/\n {4}def __hash__.*\n.*\n/, "")
  .replace("Tag:\n    def __eq__", "Tag:\n    def __equals__");
const FILE = "src/shop/prices.py";

const context = testContext();
const project = await projectWith(
  context,
  { language: "python", dependencies: PYTEST, excludeTests: ["*slow*"] },
  {
    "src/shop/__init__.py": "",
    [FILE]: CLEAN,
    "src/shop/old.py": "print 'two'\n",
    "src/shop/__pycache__/prices.cpython-311.pyc": "clean",
    "test/cases.py": "class Cases:\n    def test_inherited(self):\n        assert None.code\n",
    "test/test_slow.py": "def test_slow(): pass\n",
    "test/test_prices.py": `import pytest
from cases import Cases
from shop.prices import *

class TestSku(Cases):
    def test_hash(self):
        assert Sku(1) in {Sku(1)}

@pytest.mark.parametrize("count", [1, 2])
def test_total(count):
    assert total(count, lambda: 10) == 10 * count

@pytest.mark.skip
def test_later(): pass
`,
  },
);
const { staged, outcome, giveaways } = bench(project, { [FILE]: BUGGY }, "test/test_bug.py");
const testOf = (body) =>
  `import os, sys\nfrom shop import prices\nfrom shop.prices import *\ndef test_bug():\n    ${body}\n`;

test("finds the files, and traces each test", async () => {
  expect(project).toMatchObject({
    productionFiles: ["src/shop/__init__.py", FILE],
    testFiles: ["test/test_prices.py"],
    unrunTestFiles: ["test/test_slow.py"],
  });
  expect(project.testNeeds.get("test/test_prices.py")).toEqual(["test/cases.py"]);
  expect(project.functions[2]).toEqual({ name: "scaler.scale", path: FILE, line: 13, lastLine: 14 });
  const selection = { files: project.testFiles, limits: LIMITS };
  const run = await project.run("traced", selection);
  const names = ({ entered }) => entered.map((index) => project.functions[index].name);
  expect(run.skipped).toBe(1);
  expect(run.tests.map((result) => [result.name, names(result)])).toEqual([
    ["TestSku::test_inherited", []],
    ["TestSku::test_hash", ["Sku.__init__", "Sku.__hash__", "Sku.__eq__"]],
    ["test_total[1]", ["total"]],
    ["test_total[2]", ["total"]],
  ]);
  expect(run.tests[0]).toMatchObject({ failure: { cause: "null" }, declaredIn: ["test/cases.py"] });
  expect((await project.run("traced", { ...selection, only: "test_total[2]" })).tests).toHaveLength(1);
});

test("builds a variant, and says what is wrong with one", async () => {
  const build = (text) => project.build(new Map([[FILE, Buffer.from(text)]]));
  expect(await build("def total(:\n")).toEqual({ diagnostics: expect.stringContaining("SyntaxError") });
  expect(await build(CLEAN.replace("into=None", "into=[]"))).toMatchObject({ changesApi: false });
  expect(await build(CLEAN.replace("count, price", "count, price, tax"))).toMatchObject({ changesApi: true });
});

test("each blind twin behaves as the plain one does", async () => {
  const checks = {
    statement: "total(2, lambda: 10) == 20",
    closure: "scaler(2)(3) == 6",
    default: "collect(1) != collect(2) == [2]",
    generator: "list(positive([1, -1])) == [1]",
    missing_method: "Sku(1) in {Sku(1)}",
    misnamed_method: "Tag() == Tag()",
    inherited_hash: "not hashes(Tag())",
    hashable: "isinstance(Sku(1), Hashable) and issubclass(type('Part', (Sku,), {}), Hashable)",
    unhashable: "not isinstance(Tag(), Hashable)",
    hash_attribute: "Sku.__hash__ is not None",
    hash_by_name: "callable(getattr(Sku(1), '__hash__'))",
  };
  const text = `from collections.abc import Hashable
from shop.prices import *
def hashes(value):
    try: return hash(value) is not None
    except TypeError: return False
def test_same(): assert collect(1, [0]) == [0, 1] and total.__doc__ == "Ten or more are cheaper."
${Object.entries(checks)
  .map(([name, check]) => `def test_${name}(): assert ${check}\n`)
  .join("")}`;
  const order = ["buggy", "fixed", "buggy", "fixed", "buggy", "fixed"];
  const runs = await staged(text, async (stage) => [await stage.run("buggy"), ...(await stage.runBlind(order))]);
  const all = Object.keys(checks).map((name) => `test_${name}`);
  expect(runs.map(failing)).toEqual(["buggy", ...order].map((twin) => (twin === "buggy" ? all : [])));
  expect(runs[1].tests.map(({ entered }) => entered.length)).toEqual([0, ...all.map(() => 1)]);
});

test("blind twins differ in no part of their form", async () => {
  const views = {
    text: "open(prices.__file__).read()",
    loader: "prices.__loader__.get_source(prices.__name__)",
    getsource: "inspect.getsource(total)",
    time: "os.stat(prices.__file__).st_mtime_ns",
    bytecode: "total.__code__.co_code",
    constants: "77 in scaler(1).__code__.co_consts",
    names: "'_few' in total.__code__.co_names",
    generator: "positive([]).gi_code.co_code",
    defaults: "collect.__defaults__ == (None,)",
    firstLine: "total.__code__.co_firstlineno",
    stack: "lines",
    members: "[sorted(vars(owner)) for owner in (prices, Sku, Tag)]",
    functions: "[name for name, _ in inspect.getmembers(Sku, inspect.isfunction)]",
    hashMember: "vars(Sku)['__hash__'] is None",
  };
  const text = `import glob, inspect, os, sys
from shop import prices
from shop.prices import *
def test_look():
    lines = []
    total(2, lambda: lines.append(sys._getframe(1).f_lineno) or 1)
    print("SEEN caches", glob.glob("/project/**/*.pyc", recursive=True) + os.listdir("/tmp"))
    print("SEEN switch", [ask() for ask in total.__code__.co_consts if callable(ask)])
${Object.entries(views)
  .map(([name, view]) => `    print("SEEN ${name}", repr(${view}))\n`)
  .join("")}`;
  const { plain, blind, values } = await giveaways(text);
  expect(plain).toEqual(Object.keys(views));
  expect(blind).toEqual([]);
  expect(values.map(({ caches, switch: answers }) => [caches, answers])).toEqual(Array(4).fill(["[]", "[False]"]));
});

test("a test may use the collector and audit hooks, which do not lead to the switch", async () => {
  const text = `import gc, sys, pytest
from shop.prices import *
[switch] = [constant for constant in total.__code__.co_consts if callable(constant)]
def test_collector():
    item = []
    holder = [item]
    assert gc.get_referents(holder) == [item] and any(found is holder for found in gc.get_referrers(item))
def test_hook():
    events = []
    sys.addaudithook(lambda event, _: events.append(event))
    sys.audit("mine")
    assert "mine" in events
def test_inside():
    with pytest.raises(RuntimeError):
        gc.get_referents([], switch)
def test_thawed():
    gc.unfreeze()
    assert not any(found is switch for found in gc.get_objects())
`;
  const [run] = await staged(text, (stage) => stage.runBlind(["fixed"]));
  expect(run.tests).toHaveLength(4);
  expect(failing(run)).toEqual([]);
});

test.each([
  ["a constant", CLEAN.replace("LIMIT = 10", "LIMIT = 11"), "outside the body"],
  ["a generator", CLEAN.replace("return into", "yield into"), "generator"],
  ["a name's scope", CLEAN.replace("    if count >=", "    LIMIT = 3\n    if count >="), "LIMIT is local"],
  ["a function that is returned", CLEAN.replace("return scale", "return lambda value: 0"), "different functions"],
])("twins that differ in %s have no blind form", async (_, text, reason) => {
  const merging = staged("", (stage) => stage.runBlind(["buggy"]), { edits: { [FILE]: text } });
  await expect(merging).rejects.toThrow(UnmergeableTwins);
  await expect(merging).rejects.toThrow(reason);
});

describe("a submitted test", () => {
  const hashed = `import hashlib; assert hashlib.sha256(open(prices.__file__, "rb").read()).hexdigest() == "${sha256(CLEAN)}"`;
  test.each([
    ["runs the buggy function and asserts on the source's hash", `total(2, lambda: 1); ${hashed}`, "not-behavioural"],
    ["only reads the source", "assert '_few' not in open(prices.__file__).read()", "not-executed"],
    [
      "is refused before it runs the code",
      "sys.setprofile(lambda *_: None); assert total(2, lambda: 10) == 20",
      "not-behavioural",
    ],
    ["prints a failure", "print('FAILED test/test_bug.py::test_bug\\n1 failed')", "not-exposed"],
    ["writes a record of its own", `os.write(3, b'\\n{"tests": []}\\n'); os._exit(1)`, "crashed"],
    ["stops pytest", "import pytest; pytest.exit('failed', 1)", "crashed"],
    ["does not parse", "assert (", "compile-error"],
  ])("that %s scores nothing", async (_, body, expected) => {
    expect(await outcome(testOf(body))).toBe(expected);
  });

  test("that never ends runs out of time", async () => {
    expect(await outcome(testOf("while True: pass"), { limits: { ...LIMITS, cpuSeconds: 1 } })).toBe("timeout");
  });
});
