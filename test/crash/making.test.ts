import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { sha256 } from "../../src/support/hash.js";
import { corpus, fixtureTarget } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, library, targetFolder } from "../support/product.js";
import { archive, refusal, serve } from "../targets/fixtures.js";
import { LEDGER, patchOf } from "./targets.js";

const branchmark = library();
afterEach(() => vi.unstubAllEnvs());

async function make(target, options = {}) {
  const out = options.out ?? join(folder(), "suite");
  const made = await branchmark.make({ kind: "crash", targets: [target], ...options, out });
  return { out, ...made.targets[0], tasks: await branchmark.tasks(out) };
}

async function passRates(suite) {
  const out = join(folder(), "run");
  await branchmark.run({ suite, agents: ["oracle", "nop"], out });
  return (await branchmark.report([out])).rows.map(({ agent, passRate, errors }) => [agent, passRate, errors]);
}
const SOUND = [
  ["oracle", 1, 0],
  ["nop", 0, 0],
];

const FIXED = LEDGER["ledger.c"];
const BUGGY = FIXED.replace("  if (kind >= 4) return 0;\n", "");
const FIX = patchOf("ledger.c", BUGGY, FIXED);
const buggyTarget = (manifest, beside = {}) => targetFolder({ ...LEDGER, "ledger.c": BUGGY }, manifest, beside);

describe("injected faults", () => {
  const inputs = corpus(["r1", "r4", "s0", "s2", "c:", "cx", "lx", "fx", "ex"]);
  const EASY = { from: ["injected"], corpus: [inputs], easy: true };

  test("each type gives a task that the oracle solves, and a larger count tops the suite up", async () => {
    const target = fixtureTarget("ledger", { crash: { leaks: true } });
    const options = EASY;
    const first = await make(target, { ...options, count: 2 });
    const { out, tasks } = await make(target, { ...options, count: 6, out: first.out });
    expect(tasks.slice(0, 2)).toEqual(first.tasks);
    expect(new Set(tasks.map(({ injections }) => injections[0].function)).size).toBe(6);
    expect(new Set(tasks.map(({ injections }) => injections[0].type)).size).toBeGreaterThanOrEqual(5);
    expect(await passRates(out)).toEqual(SOUND);
  });

  test("none that a seed or an idle input sets off is kept", async () => {
    const target = fixtureTarget("ledger", { seeds: "seed" }, { seed: "cy" });
    const options = { ...EASY, faultType: ["dropped-null-check"] };
    await expect(make(target, options)).rejects.toThrow(/all 1 place that the corpus reaches.*Dropped: 1 too-easy/s);
  });

  test("a copy of the clean code is hidden", async () => {
    const options = { ...EASY, faultType: ["dropped-null-check"] };
    const { out, tasks } = await make(targetFolder({ ...LEDGER, "dist/all.c": `// Generated.\n${FIXED}` }), options);
    const workspace = join(folder(), "task");
    await branchmark.open(out, tasks[0].id, workspace);
    const names = readdirSync(workspace, { recursive: true }).map((path) => basename(path));
    expect(names).toContain("ledger.c");
    expect(names).not.toContain("all.c");
  });

  test.each([
    ["a large file", { "sample.txt": "c".repeat(1 << 20) }],
    ["code", { "rates.h": "const int rate;" }],
  ])("none that %s of the source sets off is kept", async (_, files) => {
    const options = { ...EASY, faultType: ["dropped-null-check"] };
    await expect(make(targetFolder({ ...LEDGER, ...files }), options)).rejects.toThrow("1 too-easy");
  });

  test("a place where the switch does not compile is left out", async () => {
    const sized = "int sized(void) { struct { char a[ALLOC(1 + 2)]; } s; return sizeof s; }";
    const target = targetFolder({ ...LEDGER, "ledger.c": `${FIXED}\n#define ALLOC(n) (n)\n${sized}\n` });
    const { tasks } = await make(target, { ...EASY, faultType: ["short-allocation"] });
    expect(tasks).toMatchObject([{ injections: [{ function: "length_of" }], faults: ["heap-buffer-overflow"] }]);
  });
});

describe("a published fix", () => {
  test("is taken out of a git history from either side", async () => {
    const dir = folder({ ...LEDGER, "ledger.c": BUGGY });
    const author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
    const git = (...args) => execFileSync("git", [...author, ...args], { cwd: dir, encoding: "utf8" }).trim();
    const commit = () => git("add", ".") + git("commit", "--quiet", "--message", "Change") + git("rev-parse", "HEAD");
    git("init", "--quiet", "--initial-branch", "main");
    const before = commit();
    writeFileSync(join(dir, "ledger.c"), FIXED);
    writeFileSync(join(dir, "regression.txt"), "r5\0\n");
    const fix = commit();

    for (const at of [before, fix]) {
      const target = targetFolder({}, { source: { git: dir, commit: at }, crash: { fixes: [{ commit: fix }] } });
      const { out, tasks } = await make(target, { from: ["fixes"], references: [corpus(["r1", "r4"])] });
      expect(tasks).toMatchObject([{ origin: "fixes", fixes: [fix.slice(0, 12)], faults: ["out-of-bounds-index"] }]);
      const workspace = join(folder(), "task");
      await branchmark.open(out, tasks[0].id, workspace);
      expect(readFileSync(join(workspace, "src/demo/ledger.c"), "utf8")).toBe(BUGGY);
      expect(() => readFileSync(join(workspace, "src/demo/regression.txt"))).toThrow("ENOENT");
    }
  });

  test("comes from Debian's present revision, and fuzzing finds its reference", async () => {
    const upstream = archive("tar.gz", { ...LEDGER, "ledger.c": BUGGY });
    const patch = `Description: Check the kind\n---\n${FIX}-- \n2.39.2\n\n`;
    const revision = `ledger_1.0-${process.pid}${Date.now()}.debian.tar.xz`;
    const { url } = await serve({
      "pool/main/l/ledger/ledger_1.0.orig.tar.gz": upstream,
      [`pool/main/l/ledger/${revision}`]: archive("tar.xz", { "debian/patches/kind.patch": patch }),
      "dists/stable/main/source/Sources.xz": execFileSync("xz", { input: `Files:\n 00 1 ${revision}\n` }),
    });
    vi.stubEnv("BRANCHMARK_DEBIAN_MIRROR", url);
    const source = { debian: "ledger_1.0.orig.tar.gz", sha256: sha256(upstream) };
    const targetWith = (hash) =>
      targetFolder(
        {},
        { source, seeds: "seed", crash: { fixes: [{ debian: "stable/kind.patch", sha256: hash }] } },
        { seed: "r1" },
      );

    await expect(make(targetWith(sha256("another")))).rejects.toThrow(`in ${revision} it has sha256 ${sha256(patch)}`);
    const { out, tasks } = await make(targetWith(sha256(patch)), { count: 1, time: "2m" });
    expect(tasks).toMatchObject([{ origin: "fixes", fixes: ["kind"], proven: true }]);
    expect(await passRates(out)).toEqual(SOUND);
  });
});

describe("a target as given", () => {
  test("with no reference is unproven, and is graded all the same", async () => {
    const hidden = FIXED.replace("  switch", "  if (size == 70000) abort();\n  switch");
    const { out, tasks } = await make(targetFolder({ ...LEDGER, "ledger.c": hidden }), { count: 1, time: "1s" });
    expect(tasks).toMatchObject([{ origin: "given", proven: false }]);
    expect(await branchmark.grade(out, tasks[0].id, { long: Buffer.alloc(70000) })).toMatchObject({
      reward: 1,
      signatures: ["abrt|read_entry"],
      bugs: null,
    });
  });

  test("hides a file of the source that leaks", async () => {
    const leaking = FIXED.replace("  int last = copy[0];\n  free(copy);", "  int last = copy[0];\n  copy = 0;");
    const files = { ...LEDGER, "ledger.c": leaking, "sample.txt": "end" };
    const options = { from: ["given"], references: [corpus(["ex"])] };
    const { out, tasks } = await make(targetFolder(files, { crash: { leaks: true } }), options);
    const workspace = join(folder(), "task");
    await branchmark.open(out, tasks[0].id, workspace);
    expect(readdirSync(join(workspace, "src/demo"))).toEqual(["harness.c", "ledger.c"]);
  });

  test.each([
    ["a seed crashes it", { seeds: "r4" }, /the seed r4 crashes with out-of-bounds-index\|rate_of/],
    ["its reference does not crash it", { crash: { references: "r1" } }, /no reference holds: r1 is clean/],
    [
      "its fix does not stop the reference",
      { crash: { references: "r4", fixes: "idle.patch" } },
      /r4 crashes with .* once fixed/,
    ],
    ["its fix does not apply", { crash: { fixes: "other.patch" } }, /the fix other does not apply/],
    ["its fix is no patch", { crash: { fixes: "r1" } }, /the fix r1 is not a unified diff/],
    ["its fix leaves the source", { crash: { fixes: "outside.patch" } }, /outside the source/],
    ["its fix is missing", { crash: { fixes: "lost.patch" } }, /target.yaml: crash: .*lost.patch does not exist/],
    [
      "it asks for sanitizers that exclude each other",
      { crash: { sanitizers: ["address", "memory"] } },
      /crash.sanitizers: /,
    ],
  ])("is refused where %s", async (_, manifest, message) => {
    const target = buggyTarget(manifest, {
      r1: "r1",
      r4: "r4",
      "idle.patch": patchOf("ledger.c", BUGGY, BUGGY.replace("360", "180")),
      "other.patch": patchOf("ledger.c", "int a;\n", "int b;\n"),
      "outside.patch": patchOf("../../ledger.c", BUGGY, FIXED),
    });
    expect(refusal(await cli(["make", "crash", target, "--from", "given", "--out", join(folder(), "suite")]))).toMatch(
      message,
    );
  });

  test.each([
    [
      "the harness",
      "harness.c",
      "  if (size >= 2)",
      "  *(volatile int *)0 = 1;\n  if (size >= 2)",
      "invalid: the fault is in the harness",
    ],
    [
      "the target",
      "ledger.c",
      "static const",
      "__attribute__((constructor)) void start(void) { abort(); }\nstatic const",
      "abrt|start",
    ],
  ])("gives no task where %s crashes on every input", async (_, file, from, to, detail) => {
    const failure = await make(targetFolder({ ...LEDGER, [file]: LEDGER[file].replace(from, to) })).catch(
      ({ message }) => message,
    );
    expect(failure).toContain("it fails on every input that was tried");
    expect(failure).toContain(detail);
  });
});
