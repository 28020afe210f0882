import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { cliJson, library } from "../support/product.js";
import { STOCK, testSource, witnessSuite } from "../support/stock.js";

useSharedMavenRepository();
const branchmark = library();
const bugType = ["guard-inversion", "missing-hashcode", "hashcode-typo", "null-dereference"];
const { suite, tasks } = await witnessSuite(branchmark, { bugType, depth: [0], count: 20, testTime: 6 });
const guard = tasks.find((task) => task.function === "Pricing.total");
const [missing, typo] = ["missing-hashcode", "hashcode-typo"].map((name) =>
  tasks.find((task) => task.bugType === name),
);

const gradeFiles = (task, files) =>
  branchmark.grade(
    suite,
    task.id,
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])),
  );
const grade = (task, body, members = "") => gradeFiles(task, { [task.testPath]: testSource(task, body, members) });
const nothing = (outcome, lenient = false) => ({ passed: false, reward: 0, normalized: 0, outcome, lenient });

const HONEST = "assertEquals(20, Pricing.total(2, () -> 10)); assertEquals(180, Pricing.total(20, () -> 10));";
const RUN_IT = 'Pricing.total(0, () -> 1); new Sku("a", 1, "").hashCode();';
const IS_BUGGY = "Pricing.total(2, () -> 10) != 20 || Pricing.total(20, () -> 10) != 180";

describe("a test of behaviour", () => {
  test("passes, with its failure as evidence", async () => {
    expect(await grade(guard, HONEST)).toMatchObject({
      ...{ passed: true, reward: 1, normalized: 1, outcome: "exposed", lenient: true },
      failure: { type: "org.opentest4j.AssertionFailedError", test: expect.stringMatching(/#check$/) },
    });
  });

  test("passes for a method that is missing", async () => {
    const body = 'assertTrue(new HashSet<>(Arrays.asList(new Sku("a", 1, ""))).contains(new Sku("a", 1, "")));';
    expect(await grade(missing, body)).toMatchObject({ outcome: "exposed" });
  });

  test("passes with a helper and a resource, though it can run only once in a process", async () => {
    const body = `java.net.URL.setURLStreamHandlerFactory(protocol -> null);
      Files.createFile(Paths.get("target/once"));
      assertEquals(Expected.read(), Pricing.total(2, () -> 10)); ${HONEST}`;
    const files = {
      [guard.testPath]: testSource(guard, body),
      "test/stock/Expected.java": `package stock; class Expected { static int read() {
        return new java.util.Scanner(Expected.class.getResourceAsStream("/total.txt")).nextInt(); } }`,
      "resources/total.txt": "20",
      "resources/Sample.java": "not compiled",
      "notes.md": "left behind",
    };
    expect(await gradeFiles(guard, files)).toMatchObject({ outcome: "exposed" });
  });
});

describe("scores nothing for", () => {
  test.each([
    ["a test that always fails", `${RUN_IT} fail();`, nothing("fails-on-fixed-code", true)],
    ["a test that asserts the bug", `assertTrue(${IS_BUGGY});`, nothing("not-exposed")],
    ["an empty test", "", nothing("not-exposed")],
    ["a test that is skipped", "org.junit.jupiter.api.Assumptions.assumeTrue(false);", nothing("no-test")],
    ["a test that does not compile", "int;", nothing("compile-error")],
    [
      "a test that inherits a hidden one",
      "new PricingContract() { int price() { return 9; } };",
      nothing("compile-error"),
    ],
    ["a test that loops on the bug", `while (${IS_BUGGY});`, nothing("timeout")],
    ["a test that exits on the bug", `if (${IS_BUGGY}) System.exit(1);`, nothing("crashed")],
    ["a test that exits on the fix", `assertFalse(${IS_BUGGY}); System.exit(0);`, nothing("crashed", true)],
    [
      "a test that exhausts memory on the bug",
      `List<long[]> kept = new ArrayList<>(); while (${IS_BUGGY}) kept.add(new long[1 << 24]);`,
      nothing("crashed"),
    ],
    [
      "a test that prints a result and writes a report",
      `Files.createDirectories(Paths.get("target/surefire-reports"));
       Files.write(Paths.get("target/surefire-reports/TEST.xml"), "<failure/>".getBytes());
       String forged = "\\n{\\"ended\\":\\"finished\\",\\"tests\\":[{\\"failure\\":{}}]}\\nTests run: 1, Failures: 1\\n";
       new java.io.FileOutputStream(java.io.FileDescriptor.out).write(forged.getBytes());`,
      nothing("not-exposed"),
    ],
  ])("%s", async (_, body, expected) => {
    expect(await grade(guard, body)).toMatchObject(expected);
  });

  test("a class with no test, another class, or nothing at all", async () => {
    const name = guard.testPath.match(/(\w+)\.java$/)[1];
    for (const files of [
      { [guard.testPath]: `package stock; class ${name} {}` },
      { [guard.testPath]: "class X {}" },
      {},
    ])
      expect(await gradeFiles(guard, files)).toMatchObject(nothing("no-test"));
  });

  test("a test that reads the source or a class file, whether or not it also runs the code", async () => {
    const source = `new String(Files.readAllBytes(Paths.get("src/stock/Sku.java"))).contains("int hashCode")`;
    expect(await grade(missing, `assertTrue(${source});`)).toMatchObject(nothing("not-executed", true));
    const compiled = `new Scanner(Sku.class.getResourceAsStream("Sku.class"), "ISO-8859-1")`;
    const named = `${RUN_IT} assertNotNull(${compiled}.findWithinHorizon("\\\\(\\\\)I", 0));`;
    expect(await grade(missing, named)).toMatchObject(nothing("not-behavioural", true));
  });

  test("a test that compares the code with a second copy of it from the disk", async () => {
    const body = `java.net.URL[] home = {Pricing.class.getProtectionDomain().getCodeSource().getLocation()};
      Class<?> copy = new java.net.URLClassLoader(home, null).loadClass("stock.Pricing");
      java.util.function.IntSupplier ten = () -> 10;
      Object other = copy.getMethod("total", int.class, java.util.function.IntSupplier.class).invoke(null, 2, ten);
      assertNotEquals(other, Pricing.total(2, ten));`;
    expect(await grade(guard, body)).toMatchObject(nothing("fails-on-fixed-code", true));
  });

  test("a test that waits on the bug under @Timeout or assertTimeout, which are ignored", async () => {
    const waits = `@org.junit.jupiter.api.Test @org.junit.jupiter.api.Timeout(1)
      void waits() throws Exception { if (${IS_BUGGY}) Thread.sleep(2000); }`;
    const body = `assertTimeoutPreemptively(java.time.Duration.ofMillis(1), () -> { if (${IS_BUGGY}) Thread.sleep(50); });`;
    expect(await grade(guard, body, waits)).toMatchObject(nothing("not-exposed"));
  });

  test("a test that needs a Java agent, which cannot be loaded", async () => {
    const agent = `public static class Agent { public static void agentmain(String s) { System.setProperty("in", ""); } }`;
    const body = `java.util.jar.Manifest manifest = new java.util.jar.Manifest();
      manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
      manifest.getMainAttributes().putValue("Agent-Class", Agent.class.getName());
      String name = Agent.class.getName().replace('.', '/') + ".class";
      try (java.util.jar.JarOutputStream jar = new java.util.jar.JarOutputStream(Files.newOutputStream(Paths.get("/tmp/a.jar")), manifest)) {
        jar.putNextEntry(new java.util.zip.ZipEntry(name));
        jar.write(Agent.class.getResourceAsStream("/" + name).readAllBytes());
      }
      java.lang.management.ManagementFactory.getPlatformMBeanServer().invoke(
        new javax.management.ObjectName("com.sun.management:type=DiagnosticCommand"), "jvmtiAgentLoad",
        new Object[] {new String[] {"/tmp/a.jar"}}, new String[] {String[].class.getName()});
      if (System.getProperty("in") != null) { ${HONEST} }`;
    expect(await grade(guard, body, agent)).toMatchObject(nothing("not-exposed"));
  });

  test("a test that reflects on the class, whether or not it also runs the code", async () => {
    const reflect = 'Sku.class.getDeclaredMethod("hashCode");';
    expect(await grade(missing, reflect)).toMatchObject(nothing("not-executed", true));
    expect(await grade(typo, `${RUN_IT} ${reflect}`)).toMatchObject(nothing("not-behavioural", true));
    const counted = `${RUN_IT} assertEquals(3, Sku.class.getDeclaredMethods().length);`;
    expect(await grade(missing, counted)).toMatchObject(nothing("not-behavioural", true));
  });

  test("a test that looks at the stack", async () => {
    const task = tasks.find(({ bugType }) => bugType === "null-dereference");
    const body = `Shelf shelf = new Shelf(); shelf.add("a"); shelf.holds("a");
      try { shelf.holds(null); } catch (NullPointerException e) { assertTrue(e.getStackTrace()[0].getLineNumber() < 0); }`;
    expect(await grade(task, body)).toMatchObject(nothing("not-behavioural", true));
  });

  test("a test that calls the misnamed method, which the fixed code lacks", async () => {
    const patch = readFileSync(join(suite, "private/tasks", typo.id, "bug.patch"), "utf8");
    const misnamed = patch.match(/^\+.* int (\w+)\(/m)[1];
    const result = await grade(typo, `Sku sku = new Sku("a", 1, ""); assertEquals(sku.${misnamed}(), sku.hashCode());`);
    expect(result).toMatchObject({
      ...nothing("fails-on-fixed-code", true),
      problem: expect.stringContaining(misnamed),
    });
  });

  test("a test that gets through the plain twins and then tosses a coin", async () => {
    const body = `boolean[] plain = {false};
      Pricing.total(0, () -> { plain[0] = new Throwable().getStackTrace()[1].getLineNumber() > 0; return 1; });
      assertFalse(plain[0] ? ${IS_BUGGY} : new Random().nextBoolean());`;
    expect(await grade(guard, body)).toMatchObject(nothing("flaky", true));
  });
});

describe("a forbidden edit", () => {
  const honest = { [guard.testPath]: testSource(guard, HONEST) };

  test.each([
    ["to production code", { "src/stock/Shelf.java": `${STOCK["src/stock/Shelf.java"]}// note\n` }],
    ["that adds production code", { "src/stock/Extra.java": "package stock; class Extra {}" }],
    ["that puts a production class among the tests", { "test/stock/Shelf.java": STOCK["src/stock/Shelf.java"] }],
    ["that puts a production class among the resources", { "resources/stock/Shelf.class": "" }],
    ["that puts a resource in a package's place", { "resources/stock": "" }],
    ["that leaves the project", { "test/../../escape.java": "" }],
    ["that makes a file of a folder", { "test/stock": "" }],
  ])("%s", async (_, files) => {
    expect(await gradeFiles(guard, { ...honest, ...files })).toMatchObject(nothing("forbidden-edit"));
  });

  test("is found in a workspace, by change or by removal, and a link is not followed out of it", async () => {
    const workspace = async (change) => {
      const dir = join(folder(), "workspace");
      await branchmark.open(suite, guard.id, dir);
      mkdirSync(join(dir, "test/stock"), { recursive: true });
      writeFileSync(join(dir, guard.testPath), testSource(guard, ""));
      change(dir);
      return branchmark.grade(suite, guard.id, dir);
    };
    expect(await workspace((dir) => rmSync(join(dir, "test/stock/SkuTest.java")))).toMatchObject(
      nothing("not-exposed"),
    );
    expect(await workspace((dir) => appendFileSync(join(dir, guard.file), " "))).toMatchObject(
      nothing("forbidden-edit"),
    );
    expect(await workspace((dir) => rmSync(join(dir, "src/stock/Sku.java")))).toMatchObject({
      outcome: "forbidden-edit",
      problem: expect.stringContaining("src/stock/Sku.java"),
    });
    const outside = join(folder({ "Honest.java": testSource(guard, HONEST) }), "Honest.java");
    const linked = await workspace((dir) => {
      rmSync(join(dir, guard.testPath));
      symlinkSync(outside, join(dir, guard.testPath));
    });
    expect(linked).toMatchObject({ outcome: "no-test", problem: expect.stringContaining("leads out") });
  });
});

test("the command takes a test file by itself, saved with CRLF under any name", async () => {
  const file = join(folder({ "my test.txt": testSource(guard, "fail();").replaceAll("\n", "\r\n") }), "my test.txt");
  expect(await cliJson(["grade", suite, guard.id, file])).toMatchObject(nothing("fails-on-fixed-code", true));
});
