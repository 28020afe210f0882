import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { UNDEFINED_CHECKS } from "../../src/core/undefined-checks.js";
import { crash } from "../../src/kinds/crash/kind.js";
import { llvmTool } from "../../src/languages/native/build/llvm.js";
import { Suite } from "../../src/suites/suite.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, library, targetFolder, testContext } from "../support/product.js";
import { refusal } from "../targets/fixtures.js";

const branchmark = library();
const context = testContext();

const SOURCES = {
  "measure.c": `static volatile long sink;
    static char *volatile none;
    static volatile float huge = 1e30f;
    void measure(const char *text) {
      if (text[0] == 'm') sink = *(const short *)(text + 1);
      if (text[0] == 'o') sink = (long)(none + 4);
      if (text[0] == 'c') sink = (long)huge;
      if (text[0] == 'n') sink = *none;
    }`,
  "harness.c": `#include <stddef.h>
    void measure(const char *);
    int LLVMFuzzerTestOneInput(const char *data, size_t size) { if (size == 3) measure(data); return 0; }`,
};
const INPUTS = ["m..", "o..", "c..", "n.."];
const CLASSES = ["misaligned-pointer-use", "nullptr-with-nonzero-offset", "float-cast-overflow", "null-pointer-use"];

const classesOf = (results) => results.map(({ verdict, signature }) => signature?.split("|")[0] ?? verdict);

test("the checks that a target can name are those of clang's group", () => {
  const plan = execFileSync("sh", ["-c", '"$0" -### -fsanitize=undefined -xc++ -c /dev/null 2>&1', llvmTool("clang")]);
  expect(/"-fsanitize=([^"]+)"/.exec(String(plan))[1].split(",")).toEqual(UNDEFINED_CHECKS);
});

test.each([[{}], [{ sanitizers: "undefined" }]])("the whole group is on with %j", async (settings) => {
  const { inputs } = await branchmark.triage(targetFolder(SOURCES, { crash: settings }), [corpus(INPUTS)]);
  expect(classesOf(inputs)).toEqual(CLASSES);
});

test("a check that a target turns off gives no crash, the brief says so, and an older task keeps its checks", async () => {
  const suite = join(folder(), "suite");
  const target = targetFolder(SOURCES, { crash: { disabledChecks: "alignment" } });
  await branchmark.make({
    kind: "crash",
    targets: [target],
    out: suite,
    from: ["given"],
    references: [corpus(["n.."])],
  });
  const [{ id }] = await branchmark.tasks(suite);
  expect(classesOf((await branchmark.grade(suite, id, corpus(INPUTS))).candidates)).toEqual(CLASSES.with(0, "clean"));
  const workspace = join(folder(), "task");
  await branchmark.open(suite, id, workspace);
  expect(readFileSync(join(workspace, "TASK.md"), "utf8")).toContain("are turned off: `alignment`.");

  const loaded = await (await Suite.open(suite)).load(context, id);
  const version1 = { ...loaded, task: { ...loaded.task, disabledChecks: undefined } };
  const files = new Map(INPUTS.map((input, index) => [String(index), Buffer.from(input)]));
  expect(classesOf((await crash.grade(version1, { files })).candidates)).toEqual(["clean", "clean", "clean", "segv"]);
});

test("a tool that the build runs may break a rule", async () => {
  const tool = "int main(int count, char **_) { volatile int most = 2147483647; most += count; }";
  const build = `echo '${tool}' | $CC -xc - -o tool\n./tool\n$CC $CFLAGS *.c $LIB_FUZZING_ENGINE -o $OUT/harness`;
  const { inputs } = await branchmark.triage(targetFolder(SOURCES, { build }), [corpus(["m.."])]);
  expect(classesOf(inputs)).toEqual([CLASSES[0]]);
});

test("the check called null needs no quotes in a list", async () => {
  const target = targetFolder(SOURCES, { crash: { disabledChecks: [null] } });
  expect(classesOf((await branchmark.triage(target, [corpus(["n.."])])).inputs)).toEqual(["segv"]);
});

test("a seed that trips a check is refused with the check's name", async () => {
  const target = targetFolder(SOURCES, { seeds: "seed" }, { seed: "o.." });
  await expect(branchmark.make({ kind: "crash", targets: [target], out: join(folder(), "suite") })).rejects.toThrow(
    "add pointer-overflow to crash.disabledChecks",
  );
});

test.each([
  [{ disabledChecks: ["alignmnet"] }, /crash.disabledChecks.*expected a check of .*: alignment, array-bounds/],
  [{ disabledChecks: "alignment", sanitizers: "address" }, /crash.disabledChecks: needs the undefined sanitizer/],
])("%j is refused", async (settings, message) => {
  expect(refusal(await cli(["triage", targetFolder(SOURCES, { crash: settings }), corpus(["m"])]))).toMatch(message);
});
