import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ServerKilled } from "../../src/execution/coverage/executor.js";
import { withExecutor } from "../../src/kinds/coverage.js";
import { coverageOf } from "../../src/languages/registry.js";
import { loadTarget } from "../../src/loading/load.js";
import { corpus, fixtureSources, fixtureTarget, placeOf } from "../support/fixtures.js";
import { library, targetFolder, testContext } from "../support/product.js";

const branchmark = library();
const context = testContext();
const sources = fixtureSources("unruly");
const unruly = fixtureTarget("unruly", { limits: { time: "300ms" } });
const marked = `${placeOf(sources, "unruly.c", "data[1] == '!'")}=true`;
const ends = ({ inputs }) => inputs.map(({ path, taken, ...end }) => end);

test.each([
  ["aborts", "a", { outcome: "crash", signal: 6 }],
  ["writes through null", "n", { outcome: "crash", signal: 11 }],
  ["overflows its stack", "r", { outcome: "crash", signal: 11 }],
  ["spins with all signals blocked", "h", { outcome: "timeout" }],
  ["sleeps", "s", { outcome: "timeout" }],
  ["calls exit", "e", { outcome: "exit", code: 3 }],
  ["calls _exit(0)", "z", { outcome: "exit", code: 0 }],
  ["eats memory", "m", { outcome: "out-of-memory" }],
  ["prints 20 MB", "p", { outcome: "ok" }],
  ["leaves a process running", "f", { outcome: "ok" }],
  ["kills its process group", "g", { outcome: "crash", signal: 9 }],
  ["leaves deep, locked folders", "l", { outcome: "ok" }],
])("an input that %s keeps its own coverage, and changes no other's", async (_, byte, end) => {
  const coverage = await branchmark.cover(unruly, [corpus([".!", `${byte}!`, "..", byte, ".!"])], { branch: marked });
  const ok = { outcome: "ok" };
  expect(ends(coverage)).toEqual([ok, end, ok, end, ok]);
  expect(coverage.inputs.map((input) => input.taken)).toEqual([true, true, false, false, true]);
});

test("our memory limit does not send the target down its own out-of-memory path", async () => {
  const branch = `${placeOf(sources, "unruly.c", "block == NULL")}=true`;
  expect((await branchmark.cover(unruly, [corpus(["m"])], { branch })).inputs).toMatchObject([{ taken: false }]);
});

test("a buffer overflow among the globals does not run on into the counters", async () => {
  const { inputs } = await branchmark.cover(unruly, [corpus(["o"])], { branch: marked });
  expect(inputs).toMatchObject([{ outcome: "crash", taken: false }]);
});

test("a process that an input left behind raises no later input's counters", async () => {
  await withExecutor(context, await loadTarget(context, unruly), {}, async (executor) => {
    const before = await executor.run(Buffer.from("p"));
    await executor.run(Buffer.from("f"));
    expect(await executor.run(Buffer.from("p"))).toEqual(before);
  });
});

test("an input that kills the server gets an error and no verdict, and the others go on", async () => {
  await withExecutor(context, await loadTarget(context, unruly), {}, async (executor) => {
    const results = await Promise.allSettled(["e", "k", "a"].map((input) => executor.run(Buffer.from(input))));
    expect((await branchmark.cover(unruly, [corpus(["k", "."])])).inputs).toMatchObject([
      { outcome: "lost" },
      { outcome: "ok" },
    ]);
    expect(results).toMatchObject([
      { value: { end: { outcome: "exit" } } },
      { reason: expect.any(ServerKilled) },
      { value: { end: { outcome: "crash" } } },
    ]);
  });
});

test("addresses and the clock are the same in every server, unless they are asked to vary", async () => {
  const target = await loadTarget(context, unruly);
  const codes = async (options) => {
    const run = () =>
      withExecutor(context, target, options, async (executor) => (await executor.run(Buffer.from("v"))).end.code);
    return new Set(await Promise.all(Array.from({ length: 6 }, run)));
  };
  expect((await codes({})).size).toBe(1);
  expect((await codes({ pinned: false })).size).toBeGreaterThan(1);
});

test("a batch starts one process, whatever its size", async () => {
  const target = await loadTarget(context, unruly);
  await withExecutor(context, target, {}, (executor) => executor.run(Buffer.from("build it")));
  let spawned = 0;
  const spawn = (command) => {
    spawned++;
    return context.sandbox.spawn(command);
  };
  const executor = coverageOf(target).executor({ ...context, sandbox: { name: "counting", spawn } });
  const outcomes = [];
  for await (const [, { end }] of executor.runAll(Array(100).fill(["a", ".", "e"]).flat(), Buffer.from))
    outcomes.push(end.outcome);
  await executor.close();
  expect(outcomes).toEqual(Array(100).fill(["crash", "ok", "exit"]).flat());
  expect(spawned).toBe(1);
});

test("an input at the size limit runs, and one past it is refused before anything is built", async () => {
  const dir = corpus([".!"]);
  truncateSync(join(dir, "00000"), 16 * 2 ** 20);
  expect((await branchmark.cover(unruly, [dir], { branch: marked })).inputs).toMatchObject([
    { outcome: "ok", taken: true },
  ]);
  truncateSync(join(dir, "00000"), 16 * 2 ** 20 + 1);
  await expect(branchmark.cover(targetFolder({}, { build: "false" }), [dir])).rejects.toThrow(
    /00000 is too large.*16 MB/,
  );
});

test("a harness that fails to initialise is an error that shows its output", async () => {
  const source = `#include <stdio.h>\n#include <stdlib.h>
    int LLVMFuzzerInitialize(int *argc, char ***argv) { fputs("no config file", stderr); exit(1); }
    int LLVMFuzzerTestOneInput(const char *data, size_t size) { return 0; }`;
  await expect(branchmark.cover(targetFolder({ "a.c": source }), [corpus(["x"])])).rejects.toThrow(
    /demo does not start.*no config file/s,
  );
});

describe("a plain command", () => {
  const program = {
    "main.c": `#include <stdio.h>\n#include <string.h>
int main(int argc, char **argv) {
  FILE *file = argc > 2 ? fopen(argv[2] + strlen("--in="), "r") : stdin;
  if (fgetc(file) == 'y') return 0;
  return 2;
}\n`,
  };
  const build = "$CC $CFLAGS main.c -o $OUT/tool";

  test.each([
    ["a file", ["tool", "-v", "--in=@@"]],
    ["standard input", ["tool"]],
  ])("reads its input from %s", async (_, command) => {
    const target = targetFolder(program, { build, harness: undefined, command });
    const coverage = await branchmark.cover(target, [corpus(["y", "n", "", "yes"])], { branch: "main.c:5:7=true" });
    expect(coverage.inputs.map(({ taken, outcome }) => `${outcome} ${taken}`)).toEqual([
      "ok true",
      "exit false",
      "exit false",
      "ok true",
    ]);
  });
});
