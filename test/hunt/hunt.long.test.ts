import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { kindNamed } from "../../src/kinds/registry.js";
import { withEpisode } from "../../src/suites/episodes.js";
import { Suite } from "../../src/suites/suite.js";
import { PYTEST, targetWith } from "../interpreted/fixtures.js";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";

const branchmark = library();
const context = testContext();

const cleaning = (name, call) => `def ${name}(text):\n    word = text.${call}()\n    return word + "!"\n`;
const check = (body, name = "it") => `from shop import *\n\n\ndef test_${name}():\n    assert ${body}\n`;

// `greet` shows its own bug only through `trimmed`, so those two bugs depend on each other.
const SHOP = [
  cleaning("trimmed", "strip"),
  cleaning("lowered", "lower"),
  cleaning("raised", "upper"),
  'def greet(text):\n    name = text.casefold()\n    return "hi " + trimmed(name)\n',
].join("\n\n");
const TESTS = {
  trimmed: 'trimmed(" a") == "a!"',
  lowered: 'lowered("A") == "a!"',
  raised: 'raised("a") == "A!"',
  greet: 'greet(" A") == "hi a!"',
};
const target = targetWith(
  { language: "python", dependencies: PYTEST },
  {
    "src/shop.py": SHOP,
    "test/conftest.py": "",
    ...Object.fromEntries(Object.entries(TESTS).map(([name, body]) => [`test/test_${name}.py`, check(body)])),
  },
);

const suite = join(folder(), "suite");
const made = await branchmark.make({ kind: "hunt", targets: [target], out: suite, bugs: 4, bugType: ["raw-value"] });
const [task] = await branchmark.tasks(suite);
const loaded = await (await Suite.open(suite)).load(context, task.id);

const asFiles = (texts) => new Map(Object.entries(texts).map(([name, text]) => [`test/${name}.py`, Buffer.from(text)]));
const grade = (texts) => kindNamed("hunt").grade(loaded, { files: asFiles(texts) });
const outcomesOf = ({ tests }) => Object.fromEntries(tests.map(({ file, outcome }) => [file.slice(5, -3), outcome]));

test("two bugs that depend on each other never share a hunt, and a small project is called small", () => {
  const functions = task.bugs.map((bug) => bug.function);
  expect(functions).toEqual(expect.arrayContaining(["lowered", "raised"]));
  expect(functions).toHaveLength(3);
  expect(made.targets[0].yield).toMatchObject({
    dropped: { depends: 1 },
    shortfalls: [expect.stringContaining("3 independent bugs"), expect.stringContaining("reads those whole")],
  });
});

test("the workspace has all the bugs, no test and no report", async () => {
  const dir = join(folder(), "workspace");
  await branchmark.open(suite, task.id, dir);
  expect(readdirSync(join(dir, "test"))).toEqual(["conftest.py"]);
  expect(readFileSync(join(dir, "src/shop.py"), "utf8").match(/ = text\n/g)).toHaveLength(3);
  expect(readFileSync(join(dir, "TASK.md"), "utf8")).not.toMatch(/lowered|raised|shop\.py/);
  const told = join(folder(), "workspace");
  await branchmark.open(suite, task.id, told, { mode: "with-functions" });
  expect(readFileSync(join(told, "TASK.md"), "utf8")).toContain("src/shop.py lowered");
});

test("the agent can run one of its tests, on the code with all the bugs", async () => {
  const printed = await withEpisode(loaded, undefined, async ({ tools, placeReference }) => {
    await placeReference();
    const run = (path) => tools.find(({ name }) => name === "run_test").call({ path }, new AbortController().signal);
    return [await run("test/test_raised.py"), await run("src/shop.py")];
  });
  expect(printed).toEqual([expect.stringContaining("1 failed"), expect.stringContaining("Nothing was run")]);
});

test("each bug counts once, and a wrong or broken test spoils no other", async () => {
  const graded = await grade({
    test_a: check(TESTS.lowered),
    test_again: check('lowered("B") == "b!"'),
    test_broken: "def test_(:",
    test_denial: check('raised("a") != "a!"'),
    test_passing: check('lowered("a") == "a!"'),
    test_wrong: check('lowered("a") == "a?"'),
  });
  expect(outcomesOf(graded)).toEqual({
    test_a: "exposed",
    test_again: "repeated",
    test_broken: "compile-error",
    test_denial: "passes-on-wrong-code",
    test_passing: "not-exposed",
    test_wrong: "fails-on-fixed-code",
  });
  expect(graded).toMatchObject({ outcome: "some-exposed", passed: false, normalized: 1 / 3 });
  expect(kindNamed("hunt").findings(graded)).toMatchObject([{ inputs: [{ file: "test/test_wrong.py" }] }]);
});

test("one file can expose two bugs, with a helper", async () => {
  const fixture = "import pytest\n\n\n@pytest.fixture\ndef mark():\n    return '!'\n";
  const both = `from shop import *


def test_lowered(mark):
    assert lowered("A") == "a" + mark


def test_raised(mark):
    assert raised("a") == "A" + mark
`;
  expect(await grade({ conftest: fixture, test_both: both })).toMatchObject({ normalized: 2 / 3 });
});

test("a flood scores nothing, even with a good test in it, and so does a denied snapshot", async () => {
  const flood = Array.from({ length: task.mostTests }, (_, index) => [`test_${index}`, check("False")]);
  const graded = await grade({ ...Object.fromEntries(flood), test_good: check(TESTS.lowered) });
  expect(graded).toMatchObject({ outcome: "too-many-tests", reward: 0 });
  const denial = check('[lowered("A"), raised("a")] != ["A!", "a!"]');
  expect(await grade({ test_snapshot: denial })).toMatchObject({ outcome: "none-exposed", reward: 0 });
});

test("the oracle scores 1 and doing nothing 0, and the suite passes its check", async () => {
  const card = await branchmark.check(suite, { repeats: 1 });
  expect(card.problems).toEqual([]);
  const out = join(folder(), "run");
  await branchmark.run({ suite, agents: ["oracle", "nop"], out });
  const { rows } = await branchmark.report([out]);
  expect(Object.fromEntries(rows.map(({ agent, score }) => [agent, score]))).toEqual({ oracle: 1, nop: 0 });
});
