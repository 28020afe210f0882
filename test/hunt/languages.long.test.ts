// An agent's own test files have new names, which no test of the project's has.
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { kindNamed } from "../../src/kinds/registry.js";
import { withEpisode } from "../../src/suites/episodes.js";
import { Suite } from "../../src/suites/suite.js";
import { goFolder, goTest } from "../go/fixtures.js";
import { targetWith } from "../interpreted/fixtures.js";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";
import { javaFolder } from "../support/stock.js";

const branchmark = library();
const context = testContext();

const java = (name, members) => `package shop.resources;\n\npublic class ${name} {\n${members}\n}\n`;
const javaCode = (name) =>
  java(name, `  static int of(int n) {\n    int least = Math.max(n, 0);\n    return least;\n  }`);
const javaTest = (name, body) => java(name, `  @org.junit.jupiter.api.Test void it() throws Exception { ${body} }`);
const javaCheck = (name) => `org.junit.jupiter.api.Assertions.assertEquals(0, ${name}.of(-1));`;

const goCode = (name) => `package shop\n\nfunc ${name}(n int) int {\n\tleast := max(n, 0)\n\treturn least\n}\n`;
const goCheck = (test, name) => `func Test${test}(t *testing.T) { if ${name}(-1) != 0 { t.Fail() } }`;

const nodeCode = "exports.of = function of(n) {\n  const least = Math.max(n, 0);\n  return least;\n};\n";
const nodeTest = (body) => `require("node:test").test("it", () => { ${body} });\n`;
const nodeCheck = (name) => nodeTest(`require("node:assert").equal(require("../src/${name}.js").of(-1), 0);`);

test.each([
  {
    language: "Java",
    target: () =>
      javaFolder({
        "src/shop/resources/A.java": javaCode("A"),
        "src/shop/resources/B.java": javaCode("B"),
        "src/shop/resources/Clean.java": java("Clean", ""),
        "test/shop/resources/ATest.java": javaTest("ATest", javaCheck("A")),
        "test/shop/resources/BTest.java": javaTest("BTest", javaCheck("B")),
      }),
    clean: "src/shop/resources/Clean.java",
    found: { "test/shop/resources/BugTest.java": javaTest("BugTest", javaCheck("B")) },
    others: { "test/shop/resources/Helper.java": java("Helper", ""), "test/shop/Broken.java": "class {" },
    spy: (path) => [
      "test/shop/resources/SpyTest.java",
      javaTest(
        "SpyTest",
        `System.out.println("links " + java.nio.file.Files.getAttribute(java.nio.file.Path.of("/project/${path}"), "unix:nlink"));`,
      ),
    ],
  },
  {
    language: "Go",
    target: () =>
      goFolder({
        "a.go": goCode("A"),
        "b.go": goCode("B"),
        "clean.go": "package shop\n",
        "a_test.go": goTest(goCheck("A", "A")),
        "b_test.go": goTest(goCheck("B", "B")),
      }),
    clean: "clean.go",
    found: { "bug_test.go": goTest(goCheck("Bug", "B")) },
    others: { "helper_test.go": "package shop\n", "broken_test.go": "package shop\nfunc {" },
    spy: (path) => [
      "spy_test.go",
      goTest(
        `func TestSpy(t *testing.T) { var s syscall.Stat_t; syscall.Stat("${path}", &s); println("links", s.Nlink) }`,
        ["syscall"],
      ),
    ],
  },
  {
    language: "JavaScript",
    target: () =>
      targetWith(
        { language: "javascript", runner: "node-test" },
        {
          "src/a.js": nodeCode,
          "src/b.js": nodeCode.replaceAll("least", "floor").replace("of(n)", "other(n)"),
          "src/clean.js": "",
          "test/a.test.js": nodeCheck("a"),
          "test/b.test.js": nodeCheck("b"),
        },
      ),
    clean: "src/clean.js",
    found: { "test/bug.test.js": nodeCheck("b") },
    others: { "test/broken.test.js": "test(" },
    spy: (path) => [
      "test/spy.test.js",
      nodeTest(`console.log("links " + require("node:fs").statSync("${path}").nlink);`),
    ],
  },
])("in $language a new test scores, and no time or link marks a buggy file", async (setup) => {
  const out = join(folder(), "suite");
  await branchmark.make({ kind: "hunt", targets: [setup.target()], out, bugs: 2, bugType: ["raw-value"] });
  const [task] = await branchmark.tasks(out);
  const loaded = await (await Suite.open(out)).load(context, task.id);

  await withEpisode(loaded, undefined, async ({ workspace, tools }) => {
    const timeOf = (path) => statSync(join(workspace.dir, path), { bigint: true }).ctimeNs;
    // The clean file's name comes after those of the buggy ones.
    expect(task.bugs.filter(({ file }) => timeOf(file) > timeOf(setup.clean))).toEqual([]);
    const [path, text] = setup.spy(setup.clean);
    mkdirSync(dirname(join(workspace.dir, path)), { recursive: true });
    writeFileSync(join(workspace.dir, path), text);
    const runTest = tools.find(({ name }) => name === "run_test");
    expect(await runTest.call({ path }, new AbortController().signal)).toContain("links 1");
  });

  const texts = Object.entries({ ...setup.found, ...setup.others });
  const files = new Map(texts.map(([path, text]) => [path, Buffer.from(text)]));
  const { normalized, tests } = await kindNamed("hunt").grade(loaded, { files });
  expect([normalized, tests.map(({ outcome }) => outcome).sort()]).toEqual([0.5, ["compile-error", "exposed"]]);
});
