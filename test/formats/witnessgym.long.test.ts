import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readRun } from "../../src/runs/store.js";
import { dependency, JUNIT4, pom } from "../java-targets/fixtures.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { cli, library } from "../support/product.js";
import { javaFolder, testSource } from "../support/stock.js";
import { filesUnder } from "./runs.js";
import { CLEAN, caseFiles, caseJson, fresh, gitPatch, INVERTED, PRICING, under } from "./samples.js";

useSharedMavenRepository();
const branchmark = library();
const imported = (from, more = {}) => branchmark.import({ format: "witnessgym", from, out: fresh(), ...more });

async function only(files, more = {}) {
  const result = await imported(folder(files), more);
  const [task] = await branchmark.tasks(result.out);
  const workspace = async (mode) => {
    const dir = fresh();
    await branchmark.open(result.out, task.id, dir, { mode });
    return filesUnder(dir);
  };
  const outcome = async (body) =>
    (await branchmark.grade(result.out, task.id, { [task.testPath]: Buffer.from(testSource(task, body)) })).outcome;
  return { ...result, task, workspace, outcome };
}

async function oracle(suite) {
  const run = fresh("run");
  await branchmark.run({ suite, out: run, agents: ["oracle"], attempts: 1 });
  return (await readRun(run)).trials.map(({ attempts: [{ stop, grade }] }) => `${stop} ${grade.outcome}`);
}

const HONEST = "assertEquals(180, Pricing.total(20, () -> 10));";
const SHELF = "src/main/java/stock/Shelf.java";
const TIERS = "src/main/java/stock/Tiers.java";

test("a case is graded by our rules, and its agent sees no exposing test and no clean code", async () => {
  const methods = [
    { name: "stock.Pricing.total", path: PRICING, line: 10 },
    { name: "gone", path: "Gone.java", line: 1 },
  ];
  const { out, task, workspace, outcome } = await only({
    ...caseFiles({ [PRICING]: INVERTED }),
    "execution_context.json": JSON.stringify({ methods }),
    [`buggy_repo/${PRICING}.orig`]: CLEAN[PRICING],
    "buggy_repo/bug.patch": gitPatch(CLEAN, { [PRICING]: INVERTED }),
  });
  expect(task).toMatchObject({
    proven: true,
    bugType: "guard-inversion",
    bucket: "mid-short",
    file: PRICING,
    line: 12,
  });
  const shown = await workspace("with-context");
  expect(shown[PRICING]).toBe(INVERTED);
  expect(shown["TASK.md"]).toContain(`total ${PRICING}:10`);
  expect(JSON.stringify(shown)).not.toContain("quantity < BULK");
  expect(Object.keys(shown).filter((path) => /Pricing|ShelfTest/.test(path))).toEqual([
    PRICING,
    "src/test/java/stock/ShelfTest.java",
  ]);

  expect(await oracle(out)).toEqual(["finished exposed"]);
  expect(await outcome(HONEST)).toBe("exposed");
  expect(await outcome("fail();")).toBe("fails-on-fixed-code");
  expect(await outcome(`assertFalse(Files.readString(Path.of("${PRICING}")).contains(">= BULK"));`)).toBe(
    "not-executed",
  );
});

const throughHelper = (text) =>
  text
    .replace("unitPrice.getAsInt()", "priceOf(unitPrice)")
    .replace(
      /\}\s*$/,
      "\n    private static int priceOf(IntSupplier price) {\n        return price.getAsInt();\n    }\n}\n",
    );
const TRANSFORMED = caseFiles(
  { [PRICING]: throughHelper(INVERTED) },
  { transform_depth: 1, transform_ids: ["t_call_stack_deepen_v1"] },
);
/** It knows nothing of the bug, and sees only that the helper is there. */
const FRAME_SPOTTER =
  'Pricing.total(0, () -> { assertNotEquals("priceOf", new Error().getStackTrace()[1].getMethodName()); return 0; });';

test("a test that spots a transformation, and not the bug, scores nothing", async () => {
  const unlike = await only(TRANSFORMED);
  expect(unlike.task).toMatchObject({ proven: true, operators: ["helper-call"], unlikeTwins: true });
  expect((await unlike.workspace())["TASK.md"]).toContain("reads a stack trace");
  expect([await unlike.outcome(FRAME_SPOTTER), await unlike.outcome(HONEST)]).toEqual(["not-behavioural", "exposed"]);

  const withFix = (text) => ({
    ...TRANSFORMED,
    "fix.patch": gitPatch({ [PRICING]: throughHelper(INVERTED) }, { [PRICING]: text }),
  });
  const alike = await only(withFix(throughHelper(CLEAN[PRICING])));
  expect([alike.task.proven, alike.task.unlikeTwins]).toEqual([true, undefined]);
  expect(await alike.outcome(FRAME_SPOTTER)).toBe("fails-on-fixed-code");
  await expect(only(withFix(throughHelper(INVERTED).replace("/ 10", "/ 5")))).rejects.toThrow("With fix.patch");
});

test("a case whose own test does not expose it is unproven, and can still be won", async () => {
  const { out, task, notes, outcome } = await only(
    caseFiles({ [PRICING]: CLEAN[PRICING].replace("if (quantity", "if (quantity == 77 || quantity") }),
  );
  expect([task.proven, notes[0]]).toEqual([false, "case-1 is unproven: its official test is graded not-exposed."]);
  expect((await cli(["tasks", out])).stdout).toContain("(unproven)");
  expect(await oracle(out)).toEqual(["no-reference no-test"]);
  expect(await outcome("assertEquals(693, Pricing.total(77, () -> 10));")).toBe("exposed");
});

test("a patch can change several files and add one", async () => {
  const { task, workspace, outcome } = await only(
    caseFiles({
      [SHELF]: CLEAN[SHELF].replace("total += 1", "total++"),
      [PRICING]: CLEAN[PRICING].replace("quantity < BULK", "Tiers.isSmall(quantity)"),
      [TIERS]: "package stock;\nclass Tiers { static boolean isSmall(int n) { return n >= 10; } }\n",
    }),
  );
  expect(task).toMatchObject({ proven: true, file: PRICING, otherFiles: [SHELF, TIERS] });
  expect((await workspace())["TASK.md"]).toContain(`\`${PRICING}\` or \`${SHELF}\``);
  expect(await outcome(HONEST)).toBe("exposed");
});

/** The bug is in a new class, which the patch does not have and which does not compile with the clean code. */
const WITH_NEW_CLASS = {
  ...caseFiles({
    [PRICING]: CLEAN[PRICING]
      .replace("quantity < BULK", "Tiers.isSmall(quantity)")
      .replace(/\}\s*$/, "\n    static int threshold() {\n        return BULK;\n    }\n}\n"),
  }),
  [`buggy_repo/${TIERS}`]:
    "package stock;\nenum Tiers { ; static boolean isSmall(int n) { return n >= Pricing.threshold(); } }\n",
  "execution_context.json": JSON.stringify({ trace_summary: "Enters total, then the tiers.", methods: [] }),
};

test.each([false, true])("a new file that only buggy_repo has belongs to the bug (--target: %s)", async (isGiven) => {
  const target = isGiven ? [javaFolder(CLEAN, { production: ["src/main/java"], tests: ["src/test/java"] })] : [];
  const { task, workspace, outcome } = await only(WITH_NEW_CLASS, { target });
  expect(task).toMatchObject({ proven: true, file: PRICING, otherFiles: [TIERS] });
  const shown = await workspace("with-context");
  expect(shown[TIERS]).toBe(WITH_NEW_CLASS[`buggy_repo/${TIERS}`]);
  expect(shown["TASK.md"]).toContain("Enters total, then the tiers.");
  expect((await workspace("no-context"))["TASK.md"]).not.toContain("Enters total");
  expect(await outcome(HONEST)).toBe("exposed");
  expect(await outcome("assertTrue(Tiers.isSmall(1));")).toBe("fails-on-fixed-code");
});

test("a snapshot of the changed files alone needs the project, in the revision that it was made from", async () => {
  const files = {
    "case.json": caseJson(),
    "bug.patch": gitPatch(CLEAN, { [PRICING]: INVERTED }),
    [`buggy_repo/${PRICING}`]: INVERTED,
  };
  const target = (sources) => [javaFolder(sources, { production: ["src/main/java"], tests: ["src/test/java"] })];
  await expect(only(files)).rejects.toThrow("Give the clean project with --target");
  expect((await only(files, { target: target(CLEAN) })).task).toMatchObject({ target: "stock", proven: true });
  const later = { ...CLEAN, [PRICING]: CLEAN[PRICING].replace("BULK = 10", "BULK = 12") };
  await expect(only(files, { target: target(later) })).rejects.toThrow("is not the file that the case was made from");
});

test("a module of a Maven project, with Windows line endings", async () => {
  const [source, test] = [`core/${PRICING}`, "core/src/test/java/stock/PricingTest.java"];
  const windows = (text) => text.replaceAll("\n", "\r\n");
  const clean = {
    "pom.xml": pom("parent", { rest: "<packaging>pom</packaging><modules><module>core</module></modules>" }),
    "core/pom.xml": pom("core", { dependencies: [dependency(JUNIT4)] }),
    [source]: windows(CLEAN[PRICING]),
    [test]:
      "package stock;\npublic class PricingTest { @org.junit.Test public void bulk() { org.junit.Assert.assertEquals(18, Pricing.total(20, () -> 1)); } }\n",
  };
  const fields = { module_root: "core", official_test_path: test, bug_related_files: [source] };
  const files = caseFiles({ [source]: windows(INVERTED) }, fields, clean);
  // WitnessGym's packaging reads the patch as text, which drops its carriage returns.
  const { out, workspace } = await only({ ...files, "bug.patch": files["bug.patch"].replaceAll("\r", "") });
  expect((await workspace())[source]).toBe(windows(INVERTED));
  expect(await oracle(out)).toEqual(["finished exposed"]);
});

test("cases of one project share its target, and each one that is refused is listed", async () => {
  const named = (id, edits, more = {}) => under(`cases/${id}`, { ...caseFiles(edits, { case_id: id }), ...more });
  const bug = { [PRICING]: INVERTED };
  const TEST = "src/test/java/stock/ShelfTest.java";
  const dir = folder({
    ...named("a", bug),
    ...named("b", { [PRICING]: CLEAN[PRICING].replace("gross - discount", "gross") }),
    ...named("c", bug, { "case.json": caseJson({ official_test_path: "../../T.java" }) }),
    ...named("d", bug),
    ...named("e", bug, { [`buggy_repo/${PRICING}`]: CLEAN[PRICING] }),
    ...named("f", { ...bug, [TEST]: `${CLEAN[TEST]}\n` }),
    ...named("g", { [PRICING]: INVERTED.replace("BULK)", "BULKY)") }),
  });
  symlinkSync(join(dir, "cases/a/bug.patch"), join(dir, "cases/d/buggy_repo/notes"));
  const { out, ids, skipped } = await imported(dir);
  expect(skipped.map(({ what, reason }) => `${what.at(-1)} ${reason}`).sort()).toEqual([
    expect.stringMatching(/^c .*official_test_path: expected a relative path/),
    expect.stringMatching(/^d .*is a link that leads out of its folder/),
    expect.stringMatching(/^e .*does not hold the change/),
    expect.stringMatching(/^f .*ShelfTest.java, which is not production code/),
    expect.stringMatching(/^g Its buggy code does not compile/),
  ]);
  const { targets } = JSON.parse(readFileSync(join(out, "suite.json"), "utf8"));
  expect([ids.length, targets.length, existsSync(join(out, "targets", targets[0].name))]).toEqual([2, 1, true]);
});
