import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { subjectOf, withRunner } from "../../src/kinds/subjects.js";
import { buildTarget } from "../../src/languages/native/build/build.js";
import { sanitized } from "../../src/languages/native/build/variants.js";
import { parseReport } from "../../src/languages/native/faults/report.js";
import { loadTarget } from "../../src/loading/load.js";
import { exec } from "../../src/sandbox/exec.js";
import { GiB } from "../../src/support/units.js";
import { CXX_BUILD, corpus, fixtureTarget } from "../support/fixtures.js";
import { BUILD, cli, cliJson, library, targetFolder, testContext } from "../support/product.js";
import { refusal } from "../targets/fixtures.js";
import { CALLERS } from "./targets.js";

const branchmark = library();
const context = testContext();
const LIMITS = { time: "500ms", memory: "400MB" };
const plain = fixtureTarget("faulty", { crash: { time: "1s" } });
const strict = fixtureTarget("faulty", { crash: { leaks: true, timeouts: true, ...LIMITS } });

const triage = async (target, inputs, options = {}) =>
  (await branchmark.triage(target, [corpus(inputs)], options)).inputs;
const verdicts = async (target, inputs) =>
  (await triage(target, inputs)).map(({ verdict, signature }) => signature ?? verdict);

/** What the fixture's program writes to stderr when it is started by itself, without symbols. */
async function coldReport(input) {
  const { out } = await buildTarget(
    context,
    await loadTarget(context, plain),
    sanitized({ sanitizers: ["address", "undefined"], disabledChecks: [] }),
  );
  const { stderr } = await exec(context.sandbox, {
    argv: ["/out/harness", "/in/00000"],
    root: "toolchain",
    mounts: [
      { host: out, path: "/out" },
      { host: corpus([input]), path: "/in" },
    ],
    env: { ASAN_OPTIONS: "symbolize=0", UBSAN_OPTIONS: "symbolize=0:print_stacktrace=1:report_error_type=1" },
    limits: { memoryBytes: GiB, sparseMemory: true, processes: 64, fileBytes: GiB },
  });
  return stderr.text;
}

test("each kind of fault has its class, and the target's own frames of the faulting stack", async () => {
  const expected = {
    "left......": "heap-buffer-overflow|store|fill|fill_left",
    stale: "heap-use-after-free|free_node|use_after_free|run_command",
    null: "null-pointer-use|free_node|run_command",
    mute: "heap-buffer-overflow|store|fill|run_command",
    add: "signed-integer-overflow|add|run_command",
    shift: "invalid-shift-exponent|shift|run_command",
    divide: "integer-divide-by-zero|divide|run_command",
    assert: "abrt|run_command",
    complain: "exit|give_up|run_command",
    shout: "kill",
    twice: "double-free|run_command",
    forget: "memory-leak|make_node|forget|run_command",
    huge: "out-of-memory|run_command",
    spin: "timeout",
    call: "segv|call|run_command",
    clear: "stack-buffer-overflow|clear_row|run_command",
    wide: "stack-overflow|widen|nest|run_command",
  };
  expect(await verdicts(strict, Object.keys(expected))).toEqual(Object.values(expected));
});

test("memory that runs out little by little has no frames", async () => {
  const target = fixtureTarget("faulty", { crash: { memory: "64MB" } });
  expect(await verdicts(target, ["hoard", "ok"])).toEqual(["out-of-memory", "clean"]);
});

test("one allocation is one crash, however much it asks for and in any order", async () => {
  const target = fixtureTarget("faulty", { crash: { memory: "64MB" } });
  const sizes = [67_000_000, 80_000_000, 9e15].map((size) => `reserve${size}`);
  for (const inputs of [sizes, sizes.toReversed()]) {
    const results = await triage(target, inputs);
    expect(results.map(({ verdict }) => verdict)).toEqual(["new", "duplicate", "duplicate"]);
    expect(new Set(results.map(({ signature }) => signature)).size).toBe(2);
  }
});

test("an input that breaks the check for leaks is invalid, and no error", async () => {
  expect(await verdicts(strict, ["exhaust", "ok"])).toEqual(["invalid", "clean"]);
});

test("leaks and timeouts count only where the target says so", async () => {
  expect(await triage(plain, ["forget", "spin"])).toMatchObject([
    { verdict: "clean", signature: null },
    { verdict: "clean", note: expect.stringContaining("ran out of time") },
  ]);
});

test("a target that prints a forged report is clean", async () => {
  const reports = [await coldReport("stale"), await coldReport("add")];
  expect(reports.map((report) => parseReport(report).read)).toEqual(["fault", "fault"]);
  const forged = [...reports, "==1== ERROR: libFuzzer: timeout after 25 seconds\nSUMMARY: libFuzzer: timeout\n"];
  const results = await triage(
    strict,
    forged.map((report) => `echo${report}`),
    { output: true },
  );
  expect(results).toMatchObject(
    forged.map((report) => ({ verdict: "clean", output: { stdout: report, stderr: report } })),
  );
});

test("leaving quietly or with status 0 is clean, and so is any amount of output", async () => {
  const results = await triage(plain, ["leave", "done", "flood"], { output: true });
  expect(results.map(({ verdict, output }) => [verdict, output.exitCode])).toEqual([
    ["clean", 3],
    ["clean", 0],
    ["clean", 0],
  ]);
  expect(results[2].output.stdout).toMatch(/^ {8192}\n\[\d{9} bytes left out\]\n/);
});

test("a fault in the harness is invalid, in a callback too, and so is a death that leaves nothing to read", async () => {
  expect(
    (await triage(plain, ["careless", "misdial", "visit", "vanish"])).map(({ verdict, note }) => [verdict, note]),
  ).toEqual([
    ["invalid", "the fault is in the harness"],
    ["invalid", "the fault is in the harness"],
    ["invalid", "the fault is in the harness"],
    ["invalid", "it died with no output at all"],
  ]);
});

test("mutual recursion gives one signature in 30 runs, wherever the stack runs out", async () => {
  const inputs = Array.from({ length: 30 }, (_, index) => `descend${".".repeat(320 * index)}`);
  const results = await triage(plain, inputs, { output: true });
  const innermost = results.map(({ output }) => /#\d+ \S+ in (parse_\w+|skip_blanks)/.exec(output.stderr)[1]);
  expect(new Set(innermost).size).toBeGreaterThan(1);
  expect(new Set(results.map(({ signature }) => signature))).toEqual(
    new Set(["stack-overflow|parse_item|parse_list|parse_pair"]),
  );
});

test("only a crash in all rounds and in one place reserves its signature", async () => {
  const inputs = ["sometimes", "somewhere", "null", "null again", ...CALLERS];
  const { inputs: results } = await cliJson(["triage", plain, corpus(inputs)]);
  expect(results.map(({ verdict }) => verdict)).toEqual([
    "flaky_rounds",
    "flaky_location",
    "new",
    "duplicate",
    "new",
    "new",
    "new",
  ]);
  expect(results[0].signature).toBeNull();
});

test("the output ends with the report, with its symbols", async () => {
  const subject = await subjectOf(context, await loadTarget(context, plain));
  const { output } = await withRunner(subject, (runner) => runner.run(Buffer.from("stale")));
  expect(output).toMatchObject({ exitCode: 1, signal: null, stdout: "" });
  expect(output.stderr).toMatch(/#0 \S+ in free_node \/src\/faulty\/faulty.c:32:.*freed by.* in drop_node /s);
});

test.each(["stale", "add", "forget"])("the report of %s is no fault wherever it is cut off", async (input) => {
  const report = await coldReport(input);
  const whole = parseReport(report);
  expect(whole).toMatchObject({
    read: "fault",
    stack: expect.arrayContaining([expect.objectContaining({ module: "/out/harness" })]),
  });
  const end = report.indexOf("\n", report.indexOf("SUMMARY: "));
  const cuts = Array.from({ length: end + 1 }, (_, length) => parseReport(report.slice(0, length)).read);
  expect(new Set(cuts)).toEqual(new Set(["nothing", "unreadable"]));
  expect(parseReport(report.slice(0, end + 1))).toEqual(whole);
});

describe("other builds", () => {
  test("MemorySanitizer is there for a target that asks", async () => {
    const target = fixtureTarget("faulty", { crash: { sanitizers: "memory" } });
    expect(await verdicts(target, ["undecided", "ok", "complain"])).toEqual([
      "use-of-uninitialized-value|undecided|run_command",
      "clean",
      "exit|give_up|run_command",
    ]);
  });

  test("UndefinedBehaviorSanitizer alone names faults of memory too", async () => {
    const target = fixtureTarget("faulty", { crash: { sanitizers: "undefined" } });
    expect(await verdicts(target, ["null", "assert", "ok"])).toEqual([
      "null-pointer-use|free_node|run_command",
      "abrt|run_command",
      "clean",
    ]);
  });

  test("C++ names keep their namespaces, and lose their parameters, template arguments and library frames", async () => {
    const sources = {
      "box.h": `#include <stddef.h>
        namespace shop { template <typename T> struct Box {
          T *items;
          __attribute__((always_inline)) T peek(size_t at, const char *) const { return items[at]; }
          T operator[](size_t at) const { return peek(at, ""); } }; }`,
      "shop.cc": `#include "box.h"
        #include <stdexcept>
        namespace { int refuse() { throw std::runtime_error("no"); } }
        int sell(char how) {
          return how == 'i' ? shop::Box<int>{new int[1]}[1] : how == 'c' ? shop::Box<char>{new char[1]}[1] : refuse(); }`,
      "harness.cc": `#include <stddef.h>
        int sell(char);
        extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) { return size && sell(data[0]); }`,
    };
    const overflow = "heap-buffer-overflow|shop::Box::peek|shop::Box::operator[]|sell";
    expect(await verdicts(targetFolder(sources, CXX_BUILD), ["i", "c", "t"])).toEqual([
      overflow,
      overflow,
      "abrt|refuse|sell",
    ]);
  });

  test("a plain command may fail with a message, and its main is the target's", async () => {
    const source = `#include <stdio.h>
      int main(int argc, char **argv) {
        char digits[2] = {0};
        int first = fgetc(fopen(argv[argc - 1], "r"));
        if (first == 'x') return fputs("bad input", stderr), 2;
        return digits[first - '0'];
      }`;
    const manifest = { build: "$CC $CFLAGS tool.c -o $OUT/tool", harness: undefined, command: ["tool", "@@"] };
    expect(await verdicts(targetFolder({ "tool.c": source }, manifest), ["1", "x", "2"])).toEqual([
      "clean",
      "clean",
      "out-of-bounds-index|main",
    ]);
  });

  test.each([
    ["--strip-all", "it has no symbols"],
    ["--strip-debug", "it has no debugging symbols"],
  ])("a build after %s is refused", async (flag, problem) => {
    const target = fixtureTarget("ledger", { build: `${BUILD}; llvm-strip ${flag} $OUT/harness` });
    expect(refusal(await cli(["triage", target, join(corpus(["r1"]), "00000")]))).toContain(problem);
  });
});
