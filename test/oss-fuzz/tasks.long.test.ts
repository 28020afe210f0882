import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadEach, loadTarget } from "../../src/loading/load.js";
import { findManifest } from "../../src/loading/manifest.js";
import { folder } from "../support/folders.js";
import { cli, cliJson, library, testContext } from "../support/product.js";
import { serveGit } from "../targets/fixtures.js";
import { FROM, recipe, TALLY_RECIPE, tallyTarget, writtenBy } from "./fixtures.js";

const branchmark = library();
const context = testContext();

async function passRatesOf(suite) {
  const { rows } = await cliJson([
    "run",
    suite,
    "--agent",
    "oracle,nop",
    "--jobs",
    "1",
    "--out",
    join(folder(), "run"),
  ]);
  return Object.fromEntries(rows.map(({ agent, passRate }) => [agent, passRate]));
}

test.each(["libfuzzer", "afl"])("a folder gives reach tasks with %s, which only the oracle passes", async (engine) => {
  const { dir } = await tallyTarget(branchmark);
  const suite = join(folder(), "suite");
  const flags = ["--engine", engine, "--count", "1", "--time", "3s", "--jobs", "1"];
  const { targets } = await cliJson(["make", "reach", `${dir}:count`, `${dir}:record`, ...flags, "--out", suite]);
  expect(targets).toMatchObject([
    { name: "tally-count", tasks: 1 },
    { name: "tally-record", tasks: 1 },
  ]);
  expect(await passRatesOf(suite)).toEqual({ oracle: 1, nop: 0 });
  const checked = await cli(["check", suite, "--jobs", "1", "--repeats", "1"]);
  expect(checked.code, checked.stdout).toBe(0);
});

test("the same program gets the verdicts that each harness's options call for", async () => {
  const { dir } = await tallyTarget(branchmark);
  const inputs = folder({ long: "!123456789", huge: "?" });
  const verdicts = async (harness) =>
    (await branchmark.triage(`${dir}:${harness}`, [inputs])).inputs.map(({ verdict }) => verdict);
  expect(await verdicts("record")).toEqual(["new", "new"]);
  expect(await verdicts("short")).toEqual(["clean", "clean"]);
});

test("a fix to a source whose folder is not the target's name gives a crash task", async () => {
  const { dir, result } = await tallyTarget(branchmark);
  const fix = `--- a/tally.c
+++ b/tally.c
@@ -24,3 +24,3 @@
   char *kept = malloc(8);
-  memcpy(kept, text, size);
+  memcpy(kept, text, size < 8 ? size : 8);
   int first = kept[0];
`;
  writeFileSync(join(dir, "fix.patch"), fix);
  writeFileSync(join(dir, "long"), "!123456789");
  writeFileSync(result.path, `${readFileSync(result.path, "utf8")}  fixes: fix.patch\n  references: long\n`);
  const suite = join(folder(), "suite");
  await cliJson(["make", "crash", `${dir}:record`, "--count", "1", "--time", "2s", "--jobs", "1", "--out", suite]);
  expect(await passRatesOf(suite)).toEqual({ oracle: 1, nop: 0 });
  const workspace = join(folder(), "workspace");
  const [task] = await cliJson(["tasks", suite]);
  await cliJson(["open", suite, task.id, workspace]);
  expect(readdirSync(workspace, { recursive: true })).toContainEqual(
    expect.stringMatching(/src\/tally-code\/tally\.c$/),
  );
});

test("a harness with a broken .options file is named and left out, and scripts from Windows run", async () => {
  const script = `${TALLY_RECIPE["build.sh"]}echo nonsense > $OUT/record.options\n`;
  const { dir } = await tallyTarget(branchmark, { "build.sh": `\ufeff${script.replaceAll("\n", "\r\n")}` });
  const targets = await loadEach(context, await findManifest(dir));
  expect(targets.map(({ name }) => name)).toEqual(["tally-count", "tally-short"]);
  await expect(loadTarget(context, `${dir}:record`)).rejects.toThrow("$OUT/record.options, line 1: ");
});

test("without --source, each clone is pinned where its branch or tag stands", async () => {
  const repository = folder({ "version.h": "1" });
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const git = (...args) => execFileSync("git", [...author, ...args], { cwd: repository, encoding: "utf8" }).trim();
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--message", "First");
  git("tag", "--annotate", "v1", "--message", "First");
  writeFileSync(join(repository, "version.h"), "2");
  git("commit", "--all", "--message", "Second");
  const url = await serveGit(repository);
  vi.stubEnv("BRANCHMARK_PRIVATE_HOSTS", new URL(url).host);
  const dir = recipe("", {
    Dockerfile: `${FROM}RUN git clone ${url} tally && git clone -bv1 ${url} old && git clone -b v9 ${url} gone
COPY build.sh harness.c $SRC/
`,
    "harness.c": "int LLVMFuzzerTestOneInput(const char *text, long size) { return 0; }\n",
    "build.sh": "$CC $CFLAGS harness.c $LIB_FUZZING_ENGINE -o $OUT/v$(cat old/version.h tally/version.h)\n",
  });
  const result = await branchmark.init(dir);
  expect(writtenBy(result)).toMatchObject({
    source: { git: url, commit: git("rev-parse", "HEAD"), publicSubmodules: true },
    moreSources: { old: { git: url, commit: git("rev-parse", "HEAD^") } },
  });
  expect(result.notFollowed).toMatchObject([{ line: 2, reason: expect.stringContaining("has no branch or tag v9") }]);
  expect((await loadTarget(context, dir)).name).toBe("tally-v12");
});

test("a package that apt does not know is named and left out", async () => {
  const dir = recipe("RUN apt-get install -y make libtally-gone9 libjpeg-turbo8-dev\n");
  const result = await branchmark.init(dir, { source: folder() });
  expect(writtenBy(result).packages).toEqual(["cmake", "libjpeg-dev", "make", "zip"]);
  expect(result.notFollowed).toMatchObject([{ line: 3, step: "libtally-gone9" }]);
});
