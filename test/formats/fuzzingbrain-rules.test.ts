// How a challenge's files are read, and how its crashes are named. Nothing is built here.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { publishedSignature } from "../../src/execution/faults/published.js";
import { parseBench } from "../../src/formats/fuzzingbrain/bench.js";
import { releaseOf } from "../../src/formats/fuzzingbrain/release.js";
import { rulesOf } from "../../src/formats/fuzzingbrain/rules.js";
import { parseScript, sourceFolderOf, stepsOf } from "../../src/formats/fuzzingbrain/script.js";
import { asPublished } from "../../src/languages/native/faults/published.js";
import { GiB, MiB } from "../../src/support/units.js";
import { folder } from "../support/folders.js";
import { bench } from "./samples.js";

const script = (text) => parseScript(text, "build.sh");
const rules = (harness, text = "", more = {}) =>
  rulesOf(parseBench(Buffer.from(bench(more, harness)), "f"), {
    script: script(text),
    signatures: "fuzzingbrain-cycles",
  });

test.each([
  ['if [ "$1" = "build-libs" ]; then cd /src/Faulty; fi', ["build-libs", "harness release-asan"], "Faulty"],
  ["case $1 in\n  own-libs) cd /src/other ;;\nesac", ["own-libs", "harness release-asan"], "other"],
  ['# No build-libs.\n[ "$1" = "harness" ] && cc /src/harness/a.c /src/part/b.c', ["harness release-asan"], "part"],
  ["cc /src/harness/a.c /src/lib/b.c -o /out/$1/harness", ["release-asan"], undefined],
])("a script's steps and its source's folder: %#", (text, steps, source) => {
  expect([stepsOf(script(text)), sourceFolderOf(script(text), "faulty")]).toEqual([steps, source]);
});

describe("what counts", () => {
  const BY_CONFIG = `case $2 in
    debug|debug-asan) SAN=-fsanitize=fuzzer,memory ;;
    release-asan)
      SAN=-fsanitize=fuzzer,address,undefined ;;
  esac`;

  test.each([
    [{}, "", { sanitizers: ["address"], leaks: false, timeouts: false, time: 30, memory: 2 * GiB - 1 }],
    [{ sanitizer: "lsan" }, "", { sanitizers: ["address"], leaks: true }],
    [{ sanitizer: "UBSan" }, "", { sanitizers: ["undefined"], disabledChecks: ["function"] }],
    [{ sanitizer: "ubsan" }, BY_CONFIG, { sanitizers: ["address", "undefined"] }],
    [{ sanitizer: "ubsan" }, "cc -fno-sanitize=alignment", { disabledChecks: ["alignment", "function"] }],
    [{ sanitizer: "libfuzzer" }, "cc -fsanitize=fuzzer", { sanitizers: [], timeouts: true }],
    [{ sanitizer: "libfuzzer", invocation: "-rss_limit_mb=256 @@" }, "", { sanitizers: ["address"], timeouts: false }],
    [{ invocation: "-rss_limit_mb=0 -runs=7 -timeout=9 @@" }, "", { outOfMemory: false, repeats: 7, time: 9 }],
  ])("%j", (harness, text, expected) => {
    expect(rules(harness, text)).toMatchObject(expected);
  });

  test.each([
    [10, { time: 10, timeouts: true }],
    [60, { time: 30, timeouts: false }],
  ])("-timeout=%i counts if it comes before the limit of the image's grader", (seconds, expected) => {
    const challenge = parseBench(Buffer.from(bench({}, { invocation: `-timeout=${seconds} @@` })), "f");
    const grading = { timeout_s: 30, detect_leaks: false, dos_timeout: false };
    expect(rulesOf(challenge, { grading, signatures: "fuzzingbrain-cycles" })).toMatchObject(expected);
  });

  const onJvm = (text, harness = {}) => rules({ sanitizer: "jazzer", ...harness }, text, { language: "jvm" });

  test("the JVM's options are the script's", () => {
    const launcher = 'exec java -Xmx256m \\\n -cp "$LIB" -DtargetClass=A PocRunner "$@"';
    expect(onJvm(launcher)).toMatchObject({ memory: 256 * MiB, assertions: false });
    expect(onJvm("java -ea -Xmx1G PocRunner")).toMatchObject({ memory: GiB, assertions: true });
  });

  test("a setting that cannot be followed is refused, with its line", () => {
    expect(() => rules({}, "# One.\n\ncc -fsanitize=thread")).toThrow("build.sh: line 3: Branchmark has nothing");
    expect(() => onJvm("\njava -Xss200k PocRunner")).toThrow(/line 2: .*-Xss200k/);
    expect(() => onJvm("", { invocation: "-runs=2 @@" })).toThrow("-runs=2 needs libFuzzer");
  });
});

describe("published signatures", () => {
  const CRASH = { class: "SEGV", report: "", samples: [], hasEngine: true, hasAddress: true };
  const at = (name) => ({ function: name, file: "/src/a.c", line: 1, column: 1 });
  const signature = (names, more = {}, rule = "fuzzingbrain-cycles") =>
    publishedSignature(asPublished({ ...CRASH, ...more }, names.map(at)), rule);
  const CYCLE = ["leaf", ...Array(10).fill(["value", "array"]).flat(), "begin"];

  test.each([
    [["free_node", "a", "a", "b", "LLVMFuzzerTestOneInput", "main"], "segv|a|b"],
    [["a", "b", "a", "b", "c"], "segv|a|b"],
    [["LLVMFuzzerTestOneInput"], "segv|<no-frames>"],
    [CYCLE, "segv|array|begin|leaf"],
    [["int n::f<std::pair<int, int> >(int (*)(char)) const"], "segv|int n::f"],
    [
      ["(anonymous namespace)::A::operator()(int) &&", "B::operator|(B)"],
      "segv|(anonymous namespace)::A::operator()|B::operator\\|",
    ],
  ])("%#", (names, expected) => {
    expect(signature(names)).toBe(expected);
  });

  test("the later rule knows no cycle, and sorts only a stack overflow", () => {
    expect(signature(CYCLE, {}, "fuzzingbrain-innermost")).toBe("segv|leaf|value|array");
    expect(signature(CYCLE, { class: "stack-overflow" }, "fuzzingbrain-innermost")).toBe(
      "stack-overflow|array|leaf|value",
    );
  });

  test.each([
    [{ report: "a.c:1:1: runtime error: load of misaligned address 0x1" }, "misaligned-access|a"],
    [{ report: "a.c:1:1: runtime error: shift exponent 40 is too large" }, "undefined-behavior|a"],
    [{ class: "ABRT" }, "abrt|a"],
    [{ class: "ABRT", hasAddress: false }, "deadly|a"],
    [{ class: "timeout" }, "timeout|<dos>"],
  ])("%j", (more, expected) => {
    expect(signature(["a"], more)).toBe(expected);
  });

  test("the repository's own grader decides between the two rules", async () => {
    const release = (code) => releaseOf(join(folder({ "fbbench/grading/signature.py": code }), "bugs/a/a-01"));
    const [first, later] = [await release("SIG_VERSION = 4\ndeep = _is_cyclic(all)"), await release("SIG_VERSION = 5")];
    expect(first).toMatchObject({ signatures: "fuzzingbrain-cycles", notes: [] });
    expect(later).toMatchObject({
      signatures: "fuzzingbrain-innermost",
      notes: [expect.stringContaining("not version 4")],
    });
  });
});
