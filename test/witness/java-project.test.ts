// The resident JVMs, beneath the witness kind.
import { expect, test } from "vitest";
import { failuresOf } from "../../src/execution/project.js";
import { javaProject } from "../../src/languages/java/testing/project.js";
import { loadTarget } from "../../src/loading/load.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";
import { javaFolder } from "../support/stock.js";

useSharedMavenRepository();
const context = testContext();
const junit4 = (name, ...bodies) => [
  `test/p/${name}.java`,
  `package p; import static org.junit.Assert.*; public class ${name} {\n${bodies
    .map((body, index) => `@org.junit.Test public void test${index}() throws Exception { ${body} }`)
    .join("\n")} }`,
];
const FILES = {
  "src/p/Limit.java": "package p; public class Limit { public static final int MOST = 3; }",
  "src/p/Twice.java": "package p; public class Twice { public static final int BOTH = 2 * Limit.MOST; }",
  "src/p/Counter.java": `package p;
public class Counter {
  static int count;
  public Counter() { reset(); }
  @Deprecated
  public int
      next() {
    Runnable step = new Runnable() {
      public void run() { count++; }
    };
    step.run();
    return count;
  }
  private void reset() {}
  public int unused() { return 0; }
}`,
  ...Object.fromEntries([
    junit4("LimitTest", "assertEquals(6, Twice.BOTH);"),
    junit4("CounterTest", "assertEquals(1, new Counter().next());", "new Counter();"),
    junit4(
      "MessyTest",
      `assertNull(System.getProperty("left")); System.setProperty("left", "");
       assertNotEquals("xx", java.util.Locale.getDefault().getLanguage());
       java.util.Locale.setDefault(new java.util.Locale("xx"));
       assertTrue(new java.io.File("/tmp/left").createNewFile());
       System.out.print(new String(new char[1 << 20])); System.out.close();`,
    ),
    junit4("SystemTest", 'assertNotNull(ClassLoader.getSystemResource("p/Limit.class"));'),
    junit4(
      "GuardedTest",
      `if (Runtime.version().feature() > 17) return;
       System.setSecurityManager(new SecurityManager() {
         @Override public void checkPermission(java.security.Permission asked) { new java.util.BitSet(); }
       });
       try { new Counter(); } finally { System.setSecurityManager(null); }`,
    ),
    junit4("LoopTest", "while (true);"),
    junit4("ExitTest", "System.exit(0);"),
    junit4("WriteTest", 'new java.io.FileWriter("src/p/Limit.java").close();'),
  ]),
  "more/src/integrationTest/java/WholeTest.java": "class WholeTest { @Test void works() {} }",
  "more/src/test/groovy/A.groovy": "class A extends Specification {}",
  "more/src/main/kotlin/B.kt": "class B",
  "test/p/OldTest.java":
    "package p; public class OldTest extends junit.framework.TestCase { public void testOld() { fail(); } }",
};
const project = await javaProject(context, await loadTarget(context, javaFolder(FILES)));
const limits = { cpuSeconds: 4, wallSeconds: 120 };
const run = (code, name, only = undefined) => project.run(code, { files: [`test/p/${name}.java`], only, limits });
const edit = (path, from, to) => project.build(new Map([[path, Buffer.from(FILES[path].replace(from, to))]]));
const sources = (variant) => [...new Set(variant.classes.map(({ source }) => source))].sort();

test("a trace lists the functions of a class and of one method, by first entry", async () => {
  const entered = async (only) =>
    (await run("traced", "CounterTest", only)).entered.map((index) => {
      const { name, line } = project.functions[index];
      return `${name}:${line}`;
    });
  const whole = ["Counter.Counter:4", "Counter.reset:14", "Counter.next:6", "Counter.(anonymous).run:9"];
  expect(await entered(undefined)).toEqual(whole);
  expect(await entered("p.CounterTest#test1")).toEqual(whole.slice(0, 2));
});

test("an edit to a body compiles one file, and leaves the clean code as it was", async () => {
  const variant = await edit("src/p/Counter.java", "count++", "count--");
  expect([sources(variant), variant.changesApi]).toEqual([["src/p/Counter.java"], false]);
  expect(failuresOf(await run(variant, "CounterTest"))).toMatchObject([
    { name: "p.CounterTest#test0", failure: { message: "expected:<1> but was:<-1>" } },
  ]);
  expect(failuresOf(await run("traced", "CounterTest"))).toEqual([]);
});

test("classes that were loaded ahead of a run hold no state and no code of another", async () => {
  const variants = [await edit("src/p/Counter.java", "count++", "count--"), await edit("src/p/Counter.java", "", "")];
  const other = await edit("src/p/Limit.java", "3", "4");
  const failed = [];
  for (const variant of [...variants, ...variants, other, other, other, ...variants])
    failed.push(failuresOf(await run(variant, "CounterTest")).map(({ failure }) => failure.message));
  const wrong = ["expected:<1> but was:<-1>"];
  expect(failed).toEqual([wrong, [], wrong, [], [], [], [], wrong, []]);
});

test("tests in other languages and in folders that the build does not run count as unrun", () => {
  expect(project.unrunTestFiles).toEqual([
    "more/src/integrationTest/java/WholeTest.java",
    "more/src/test/groovy/A.groovy",
  ]);
});

test.each([
  ["ask the JVM's own loader for a resource", "SystemTest"],
  ["set a security manager", "GuardedTest"],
])("a test may %s, as under a build tool", async (_, name) => {
  const result = await run("traced", name);
  expect([result.tests.length, failuresOf(result)]).toEqual([1, []]);
});

test("an edit to a constant or a signature also compiles the files that it touches", async () => {
  const variant = await edit("src/p/Limit.java", "3", "4");
  expect(sources(variant)).toEqual(["src/p/Limit.java", "src/p/Twice.java", "test/p/LimitTest.java"]);
  expect(failuresOf(await run(variant, "LimitTest"))).toHaveLength(1);
  expect(await edit("src/p/Counter.java", "next", "step")).toEqual({
    diagnostics: expect.stringContaining("test/p/CounterTest.java:2: error: cannot find symbol"),
  });
  expect(await edit("src/p/Counter.java", "unused", "spare")).toMatchObject({ changesApi: true });
});

test("properties, the locale, files and streams do not carry over, and output is cut", async () => {
  for (let round = 0; round < 2; round++) {
    const result = await run("traced", "MessyTest");
    expect([result.tests.length, failuresOf(result)]).toEqual([1, []]);
    expect(result.output).toMatch(/\[786432 bytes left out\]$/);
  }
});

test("a hang, an exit or a write to the project harms no later run", async () => {
  expect(await run("traced", "LoopTest")).toMatchObject({ ended: "timeout" });
  expect(await run("traced", "ExitTest")).toMatchObject({
    ended: "crashed",
    reason: expect.stringContaining("code 0"),
  });
  expect(failuresOf(await run("traced", "WriteTest"))[0].failure.message).toContain("Read-only file system");
  expect(failuresOf(await run("traced", "OldTest"))).toMatchObject([{ name: "p.OldTest#testOld" }]);
});
