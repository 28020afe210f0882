import { isAbsolute } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assign, assignOne } from "../../src/formats/assignments.js";
import { parseRows, readRows } from "../../src/formats/dis-bench/rows.js";
import { parseBench } from "../../src/formats/fuzzingbrain/bench.js";
import { parseCase, parseContext } from "../../src/formats/witnessgym/case.js";
import { applyChanges, parseChanges } from "../../src/formats/witnessgym/changes.js";
import { findIntrospection } from "../../src/languages/java/introspection.js";
import { BranchmarkError } from "../../src/support/errors.js";
import { decodeText } from "../../src/support/text.js";
import { Name } from "../../src/support/validation.js";
import { bench, caseJson, gitPatch, jsonLines, row } from "./samples.js";

const parseBenchText = (text, path) => parseBench(Buffer.from(text), path);
const holds = (...property) => fc.assert(fc.property(...property), { seed: 8, numRuns: 150 });
const word = fc.stringMatching(/^[a-zé_][a-z0-9é _-]{0,7}[a-z]$/);
const path = fc.array(word, { minLength: 1, maxLength: 3 }).map((steps) => steps.join("/"));

/** The ways in which an editor saves a text. */
const saving = fc
  .tuple(fc.constantFrom("", "\ufeff"), fc.constantFrom("\n", "\r\n"), fc.boolean(), fc.boolean())
  .map(([mark, ending, wide, cut]) => (text) => {
    const saved = (cut ? text.trimEnd() : text).replaceAll("\n", ending);
    return decodeText(wide ? Buffer.from(`\ufeff${saved}`, "utf16le") : Buffer.from(mark + saved));
  });

/** Undefined where the parser refuses. It must then name the file, and never fail in another way. */
function parsedOrRefused(parse, input) {
  try {
    return parse(input, "the-file");
  } catch (error) {
    expect(error).toBeInstanceOf(BranchmarkError);
    expect(error.message).toContain("the-file");
  }
}

const spliced = (text) =>
  fc
    .tuple(fc.nat(text.length), fc.nat(12), fc.oneof(fc.string({ maxLength: 4 }), fc.constantFrom("../", "/", "\n")))
    .map(([at, removed, added]) => text.slice(0, at) + added + text.slice(at + removed));
const withAnyField = (whole) =>
  fc
    .tuple(fc.constantFrom(...Object.keys(whole)), fc.jsonValue({ maxDepth: 2 }))
    .map(([field, value]) => JSON.stringify({ ...whole, [field]: value }));

describe("DIS-Bench's rows", () => {
  const places = fc.array(
    fc.record(
      {
        file: path,
        line: fc.integer({ min: 1, max: 1e6 }),
        column: fc.nat(500),
        direction: fc.boolean(),
        blank: fc.nat(2),
      },
      { noNullPrototype: true },
    ),
    { minLength: 1, maxLength: 6 },
  );
  const linesOf = (all) =>
    all.flatMap(({ file, line, column, direction, blank }) => [
      ...Array(blank).fill(blank > 1 ? " \t" : ""),
      JSON.stringify(row(`${file}:${line}:${column}`, direction)),
    ]);

  test("read the same however the file was saved, each with its own line's number", () => {
    holds(places, saving, (all, save) => {
      const lines = linesOf(all);
      const rows = parseRows(save(`${lines.join("\n")}\n`), "f");
      expect(rows).toMatchObject(all.map(({ blank, ...rest }) => rest));
      expect(rows.map(({ place }) => place)).toEqual(lines.flatMap((line, at) => (line.trim() ? `f:${at + 1}` : [])));
    });
  });

  test("a row that was cut short is reported with its line, and no other is", () => {
    holds(places, saving, fc.nat(), (all, save, choice) => {
      const lines = linesOf(all);
      const at = choice % lines.length;
      const text = save(lines.toSpliced(at, 0, lines.at(-1).slice(0, 1 + (choice % 60))).join("\n"));
      expect(() => parseRows(text, "f")).toThrow(
        new RegExp(`imported\\.\\nf:${at + 1}: this line is not JSON[^\\n]*$`),
      );
    });
  });

  test("any damage gives rows or a refusal", () => {
    const good = row("a.c:1:2", true);
    holds(fc.oneof(spliced(jsonLines([good, good])), withAnyField(good)), (text) => {
      for (const { line, direction } of parsedOrRefused(parseRows, text) ?? [])
        expect([line >= 1, typeof direction]).toEqual([true, "boolean"]);
    });
  });

  test.each([
    [{ branch: false }, "f:2: branch: disagrees with to_take"],
    [{ to_take: 2 }, "f:2: to_take: expected 0 or 1"],
    [{ to_take: undefined, branch: undefined }, "f:2: to_take: is required"],
    [{ source_location: "a.c:3" }, "f:2: source_location: expected FILE:LINE:COLUMN"],
    [{ format: "x".repeat(70_000) }, "f:2: this line has more than 64 KB"],
  ])("a wrong field is named (%#)", (more, message) => {
    expect(() => parseRows(jsonLines([row("a.c:1:1", true), row("a.c:1:1", true, more)]), "f")).toThrow(message);
  });

  const withFormat = (format) => jsonLines([row("a.c:1:1", true), row("a.c:1:1", true, { format })]);

  test.each([
    ["a legacy code page", Buffer.from(withFormat("café"), "latin1"), 2],
    ["UTF-16 with no mark", Buffer.from(withFormat("text"), "utf16le"), 1],
    ["a gzip file", Buffer.from([0x1f, 0x8b, 8, 0]), 1],
  ])("%s is refused as not text, with the line", (_, bytes, line) => {
    expect(() => readRows(bytes, "f")).toThrow(`f:${line}: this is not UTF-8 text. Save the file as UTF-8.`);
  });

  test("a replacement character that was really saved is text like any other", () => {
    const text = withFormat("\ufffd");
    for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text}`, "utf16le")])
      expect(readRows(bytes, "f")[1].format).toBe("\ufffd");
  });
});

describe("bench.yaml", () => {
  test("reads the same however it was saved, and in the earlier layout", () => {
    const limits = fc.tuple(fc.integer({ min: 16, max: 65_536 }), fc.integer({ min: 1, max: 600 }));
    holds(saving, limits, fc.boolean(), (save, [megabytes, seconds], earlier) => {
      const text = earlier
        ? bench({ language: undefined, target: { language: "c" } }, { rss_limit_mb: megabytes, timeout_s: seconds })
        : bench({}, { invocation: [`-rss_limit_mb=${megabytes}`, `-timeout=${seconds}`, "@@"] });
      expect(parseBenchText(save(text.replaceAll("\n", "\n\n")), "f")).toEqual({
        ...{ id: "faulty-01", project: "Faulty", language: "c" },
        ...{ sanitizer: "asan", megabytes, [earlier ? "seconds" : "engineSeconds"]: seconds },
      });
    });
  });

  test("any damage gives a challenge with a safe name, or a refusal", () => {
    holds(spliced(bench()), (text) => {
      expect(Name.safeParse(parsedOrRefused(parseBenchText, text)?.id ?? "refused").success).toBe(true);
    });
  });

  test.each([
    [`${bench()}language: cpp\n`, "f: line 9: language is given twice"],
    [bench({ bug_id: "../up" }), "f: bug_id: expected up to 100 letters"],
    [bench({ language: "rust" }), "f: language: expected c, cpp or jvm"],
    [bench({ target: { repo: "file:///home" } }), "f: target.repo: expected an https URL"],
    [bench({}, { sanitizer: "jazzer" }), "jazzer does not go with the language"],
    [bench({}, { invocation: ["--strict", "@@"] }), "nothing that does what --strict does"],
    [bench({}, { invocation: [] }), 'expected "@@" once'],
  ])("what cannot be graded as it says is refused (%#)", (text, message) => {
    expect(() => parseBenchText(text, "f")).toThrow(message);
  });
});

describe("a WitnessGym case", () => {
  test("reads the same however it was saved", () => {
    const text = caseJson({ transform_ids: ["t_rare_profile_gate_v1", "t own"], transform_depth: undefined });
    holds(saving, (save) => {
      expect(parseCase(save(text), "f")).toMatchObject({
        ...{ id: "case-1", bucket: "mid-short", module: undefined },
        labels: { bugType: "guard-inversion", category: "logic", depth: 2, operators: ["rare-input", "t-own"] },
      });
    });
  });

  test("any damage gives paths inside the project, or a refusal", () => {
    const wild = fc.array(fc.constantFrom("..", ".", "", "a", "\\", "..\\b")).map((steps) => steps.join("/"));
    const paths = wild.map((it) => caseJson({ official_test_path: `${it}/T.java`, execution_context_file: it }));
    holds(fc.oneof(spliced(caseJson()), withAnyField(JSON.parse(caseJson())), paths), (text) => {
      const read = parsedOrRefused(parseCase, text);
      for (const one of read ? [read.testPath, read.contextFile, read.module ?? "", ...read.relatedFiles] : [])
        expect(isAbsolute(one) || one.split("/").includes("..")).toBe(false);
      parsedOrRefused(parseContext, text);
    });
  });

  test("bad JSON is reported with its line", () => {
    expect(() => parseCase(caseJson().replace('"repo_id":', '"repo_id"'), "f")).toThrow("f:3: this is not JSON");
  });

  test("its patch, taken back, gives the clean file", async () => {
    const text = fc
      .array(fc.constantFrom("a\n", "b\n", "\n", "-- c\n", "é\n"), { minLength: 1 })
      .map((it) => it.join(""));
    const property = fc.asyncProperty(path, text, text, async (file, clean, buggy) => {
      fc.pre(clean !== buggy);
      const changes = parseChanges(Buffer.from(gitPatch({ [file]: clean }, { [file]: buggy })), "f");
      const files = await applyChanges(changes, async () => Buffer.from(buggy), { backwards: true, refusal: String });
      expect([...files].map(([name, bytes]) => [name, bytes.toString()])).toEqual([[file, clean]]);
    });
    await fc.assert(property, { seed: 8, numRuns: 150 });
  });

  test("any damage to its patch gives paths inside the project, or a refusal", () => {
    holds(spliced(gitPatch({ "a/B.java": "x\ny\n" }, { "a/B.java": "x\nz\n" })), (text) => {
      for (const change of parsedOrRefused(parseChanges, Buffer.from(text)) ?? [])
        expect(isAbsolute(change.path) || change.path.split("/").includes("..")).toBe(false);
    });
    const out = gitPatch({ "../B.java": "x\n" }, { "../B.java": "y\n" });
    expect(() => parseChanges(Buffer.from(out), "f")).toThrow("f changes ../B.java, which is outside the project");
  });
});

test.each([
  ["new Error().getStackTrace();", "getStackTrace"],
  ["new Error().get\\u0053tackTrace();", "getStackTrace"],
  ["new Error().getSta\u200bckTrace();", "getStackTrace"],
  ["// \\u000a StackWalker.getInstance();", "StackWalker"],
  ['String s = "//"; type.getDeclaredFields();', "getDeclaredFields"],
  ["System.setErr(mine); e.printStackTrace();", "printStackTrace"],
  ["e.printStackTrace(); /* no reflection */ Charset.forName(name); url.getMethodParameter();", undefined],
])("a test that looks at the code's form is found: %s", (code, word) => {
  const found = findIntrospection(new Map([["T.java", Buffer.from(code)]]));
  expect(found).toBe(word && `T.java uses ${word}`);
});

test("an option's value goes to the name before its equals sign, or to the only one", () => {
  expect([...assign("--x", ["a=1", "b=2=3", "a=4"], ["a", "b"])]).toEqual([
    ["a", ["1", "4"]],
    ["b", ["2=3"]],
  ]);
  expect([...assignOne("--x", ["./p=q"], ["a", "a"])]).toEqual([["a", "./p=q"]]);
  expect(() => assign("--x", ["dir"], ["a", "b"])).toThrow("The names are: a, b.");
  expect(() => assign("--x", ["typo=dir"], ["a"])).toThrow("The names are: a.");
  expect(() => assignOne("--x", ["1", "a=2"], ["a"])).toThrow("given twice for a");
});
