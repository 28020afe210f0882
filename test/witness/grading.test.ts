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
      "a test that runs out of its own time on the bug",
      `assertTimeoutPreemptively(java.time.Duration.ofSeconds(1), () -> { if (${IS_BUGGY}) Thread.sleep(9000); });`,
      nothing("timeout"),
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

  test("a test that reads the source or a class file, which are the buggy twin's in every run", async () => {
    const source = `new String(Files.readAllBytes(Paths.get("src/stock/Sku.java"))).contains("int hashCode")`;
    const compiled = `Sku.class.getResourceAsStream("Sku.class")`;
    const named = `new Scanner(${compiled}, "ISO-8859-1").findWithinHorizon("\\\\(\\\\)I", 0) != null`;
    for (const check of [source, named])
      expect(await grade(missing, `${RUN_IT} assertTrue(${check});`)).toMatchObject(
        nothing("fails-on-fixed-code", true),
      );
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
